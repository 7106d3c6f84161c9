package fleet

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/afero"

	"gosalt/engine/report"
	"gosalt/internal/command/fleet/ssh"
	"gosalt/internal/diag"
	"gosalt/internal/diag/phrase"
	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
)

// memory is a kind of thing that the controller keeps of each node, for --skip-unreachable. Its file holds
// a mapping, as that key of the mine file does, in which what may be a secret has given way to a mark.
type memory string

const (
	lastGrains memory = "grains"
	lastMine   memory = "mine"
)

const withheld = value.Str("<withheld by gosalt>")

var errRecalled = errors.New("is unreachable")

// remember is a courtesy to later runs, so it cannot fail this one.
func (v *visit) remember(kind memory, data *value.Dict, secrets *secret.Set) {
	masked := secrets.Value(data).(*value.Dict)
	kept := value.NewDict()
	for name, item := range data.All() {
		if !value.Equal(item, value.OrNone(masked.Entry(name).Value)) {
			item = withheld
		}
		kept.Put(value.Entry{Key: name, Value: item})
	}
	text, dumpErr := pyyaml.Dump(kept, pyyaml.Options{KeepOrder: true})
	dir, err := v.nodeDir(v.name)
	if dumpErr != nil || err != nil || os.MkdirAll(dir, 0o700) != nil {
		return
	}
	file := filepath.Join(dir, string(kind)+".yml")
	if old, err := os.ReadFile(file); err == nil && string(old) == text {
		_ = os.Chtimes(file, time.Time{}, time.Now())
		return
	}
	_ = v.project.ThisMachine().PutFile(host.Path(file), host.Bytes(text), host.Attrs{Mode: new(host.Mode(0o600))})
}

// recall returns what a node last said, if it is skipped for the fault down, and otherwise that fault.
// The project's mine file serves where it is the newer.
func (v *visit) recall(kind memory, down error) (*value.Dict, error) {
	if !v.options.SkipUnreachable || !errors.Is(down, ssh.ErrUnreachable) {
		return nil, down
	}
	dir, _ := v.nodeDir(v.name)
	data, since := readDated(afero.NewOsFs(), filepath.Join(dir, string(kind)+".yml"))
	nodes, saved := readDated(v.project.Fs, v.project.Config.MinePath())
	ofNode, _ := nodes.Field(v.name).(*value.Dict)
	if inFile, found := ofNode.Field(string(kind)).(*value.Dict); found && saved.After(since) {
		data = inFile
		since = saved
	}
	if data == nil {
		return nil, diag.Split(down)[0].Note(fmt.Sprintf("this controller has never had its %s", kind))
	}
	note := diag.Errorf(diag.Pos{}, "%s %w: this run uses its %s of %s, %s old",
		Label(v.name), errRecalled, kind, report.Moment(since), phrase.Age(time.Since(since)))
	v.recalled.LoadOrStore([2]string{v.name, string(kind)}, note)
	return data, nil
}

// readDated returns nil for a file that cannot be read.
func readDated(fsys afero.Fs, file string) (*value.Dict, time.Time) {
	info, statErr := fsys.Stat(file)
	data, err := config.ReadMapping(fsys, file, file)
	if statErr != nil || err != nil {
		return nil, time.Time{}
	}
	return data, info.ModTime()
}

// Recalled says what has stood in for unreachable nodes so far, and how old it is.
func (f *Fleet) Recalled() []*diag.Error {
	var notes []*diag.Error
	for _, note := range f.recalled.Range {
		notes = append(notes, note.(*diag.Error))
	}
	slices.SortFunc(notes, func(a, b *diag.Error) int { return cmp.Compare(a.Error(), b.Error()) })
	return notes
}
