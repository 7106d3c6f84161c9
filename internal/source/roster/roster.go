// Package roster lists the nodes of a Salt master, by its roster and its accepted keys, and says how each is reached.
package roster

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/spf13/afero"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// Roster is the nodes by name. The nil Roster has none.
type Roster map[string]*Node

// Names returns those of the nodes that keep holds for, in order.
func (r Roster) Names(keep func(*Node) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r)), func(name string) bool { return !keep(r[name]) })
}

// Of returns a node that says nothing for a name that is not listed.
func (r Roster) Of(name string) *Node { return cmp.Or(r[name], &Node{}) }

// Sources are what a roster is made of.
type Sources struct {
	// File is what the roster file renders to, or nil.
	File *value.Dict
	// Settings give the defaults, such as ssh_user and roster_defaults.
	Settings *value.Dict
	Fs       afero.Fs
	// PKI is the master's pki_dir, or "". Relative paths of keys start at Base.
	PKI, Base string
}

// Read returns the nodes. The fault of one entry is in its Node, and keeps no other from being reached.
func Read(from Sources) (Roster, error) {
	accepted, err := from.accepted()
	if err != nil {
		return nil, err
	}
	defaults, err := from.defaults()
	if err != nil {
		return nil, err
	}
	nodes := Roster{}
	for _, name := range accepted {
		nodes[name] = &Node{HasKey: true}
	}
	written := map[string]value.Entry{}
	for _, entry := range from.File.Entries() {
		name := value.Text(entry.Key)
		written[name] = entry
		nodes[name] = &Node{InRoster: true, HasKey: nodes[name] != nil}
	}
	for name, node := range nodes {
		node.Pos = written[name].Pos
		node.Fault = diag.At(node.Pos, node.read(from, defaults, written[name].Value))
	}
	return nodes, nil
}

// accepted lists the minions by the files of their keys.
func (s Sources) accepted() (names []string, err error) {
	if s.PKI == "" {
		return nil, nil
	}
	keys, err := afero.ReadDir(s.Fs, path.Join(s.PKI, "minions"))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, fmt.Errorf("cannot list the accepted minions: %w", err)
	}
	for _, key := range keys {
		if !key.IsDir() && !strings.HasPrefix(key.Name(), ".") {
			names = append(names, key.Name())
		}
	}
	return names, nil
}

// defaults returns the entry that the settings give every node.
func (s Sources) defaults() (*value.Dict, error) {
	defaults := value.NewDict()
	for _, name := range []string{
		"user", "port", "priv", "passwd", "priv_passwd", "sudo", "sudo_user", "timeout", "identities_only", "minion_opts", "remote_port_forwards",
	} {
		if entry := s.Settings.Entry(value.Str("ssh_" + name)); entry.Value != nil {
			defaults.Put(value.Entry{Key: value.Str(name), Value: entry.Value, Pos: entry.Pos})
		}
	}
	for _, name := range []string{"ssh_options", "ignore_host_keys", "no_host_keys", "known_hosts_file"} {
		if entry := s.Settings.Entry(value.Str(name)); entry.Value != nil {
			defaults.Put(entry)
		}
	}
	written := s.Settings.Entry(value.Str("roster_defaults"))
	given, err := config.Repack(written.Value)
	defaults = value.DeepCopy(defaults)
	value.Update(defaults, value.DeepCopy(given), false)
	return defaults, diag.At(written.Pos, err)
}

// CheckKind refuses a roster that is no file.
func CheckKind(settings *value.Dict) error {
	kind := settings.Entry(value.Str("roster"))
	if !value.Truth(kind.Value) || kind.Value == value.Str("flat") {
		return nil
	}
	return diag.Errorf(kind.Pos, "the roster %s is %w; write the nodes into a roster file", value.Text(kind.Value), args.ErrUnsupported)
}
