package linux

import (
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
	"gosalt/internal/host/tool"
)

type accounts struct {
	users  *database[host.User]
	groups *database[host.Group]
	shadow *database[host.Shadow]
	// tools lets one tool run at a time, as each would fail on the other's lock.
	tools *sync.Mutex
}

func newAccounts(h *Host) accounts {
	return accounts{
		users:  &database[host.User]{machine: h, name: "passwd", path: "/etc/passwd", parse: posix.ParseUsers},
		groups: &database[host.Group]{machine: h, name: "group", path: "/etc/group", parse: posix.ParseGroups},
		shadow: &database[host.Shadow]{machine: h, name: "shadow", path: "/etc/shadow", parse: posix.ParseShadow},
		tools:  &sync.Mutex{},
	}
}

func (h *Host) User(name string) (host.User, error) { return h.accounts.users.named(name) }

func (h *Host) UserByID(uid int) (host.User, error) { return h.accounts.users.numbered(uid) }

func (h *Host) Users() ([]host.User, error) { return h.accounts.users.all() }

func (h *Host) Group(name string) (host.Group, error) { return h.accounts.groups.named(name) }

func (h *Host) GroupByID(gid int) (host.Group, error) { return h.accounts.groups.numbered(gid) }

func (h *Host) Groups() ([]host.Group, error) { return h.accounts.groups.all() }

func (h *Host) Shadow(name string) (host.Shadow, error) { return h.accounts.shadow.named(name) }

// directoryGroupIDs returns the groups that LDAP or the like gives a user.
func (h *Host) directoryGroupIDs(ctx context.Context, name string) []int {
	if sources := h.accounts.groups.otherSources(); len(sources) == 0 || slices.Equal(sources, []string{"systemd"}) {
		return nil
	}
	var ids []int
	for field := range strings.FieldsSeq(strings.TrimPrefix(h.getent(ctx, "initgroups", name), name)) {
		if id, err := strconv.Atoi(field); err == nil {
			ids = append(ids, id)
		}
	}
	return ids
}

// getent returns the name service's answer, which is empty for an unknown key.
func (h *Host) getent(ctx context.Context, arguments ...string) string {
	answer, _ := tool.Ask(ctx, h, host.Command{Argv: append([]string{"getent", "--"}, arguments...), Timeout: time.Minute})
	return answer
}

// database is an account file, parsed again only when it has changed, with the name service behind it.
type database[T any] struct {
	machine *Host
	name    string
	path    host.Path
	parse   func([]byte) (*posix.Table[T], error)

	mutex      sync.Mutex
	table      *posix.Table[T]
	file       host.Info
	generation uint64
	// answers holds getent's, by key, for as long as the count of commands stays at commands.
	answers  map[string]*posix.Table[T]
	commands uint64
}

func (d *database[T]) local() (*posix.Table[T], error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	generation := d.machine.effects()
	if d.table != nil && d.generation == generation {
		return d.table, nil
	}
	// A command may have edited the file in place within one tick of its clock.
	commands := d.machine.commands.Load()
	file, _ := d.machine.Stat(d.path)
	file.AccessTime = time.Time{} // reading it is no change
	if d.table == nil || file != d.file || commands != d.commands {
		table, err := posix.ReadTable(d.machine, d.path, d.parse)
		if err != nil {
			return nil, err
		}
		d.table = table
		d.file = file
		d.commands = commands
		d.answers = map[string]*posix.Table[T]{}
	}
	d.generation = generation
	return d.table, nil
}

func (d *database[T]) all() ([]T, error) {
	table, err := d.local()
	if err != nil {
		return nil, err
	}
	return table.All(), nil
}

func (d *database[T]) named(name string) (T, error) {
	return d.find(name, func(table *posix.Table[T]) (T, error) { return table.Named(name) })
}

func (d *database[T]) numbered(id int) (T, error) {
	return d.find(strconv.Itoa(id), func(table *posix.Table[T]) (T, error) { return table.Numbered(id) })
}

func (d *database[T]) find(key string, in func(*posix.Table[T]) (T, error)) (entry T, err error) {
	table, err := d.local()
	if err != nil {
		return entry, err
	}
	entry, err = in(table)
	if !errors.Is(err, fs.ErrNotExist) {
		return entry, err
	}
	switch sources := d.otherSources(); {
	case len(sources) == 0:
		return entry, err
	case slices.Equal(sources, []string{"systemd"}):
		key = "" // It lists all that it has, so one process answers every miss.
	}
	if table, err = d.ask(key); err != nil {
		return entry, err
	}
	return in(table)
}

// ask returns what the name service has under key, or everything for an empty key.
func (d *database[T]) ask(key string) (*posix.Table[T], error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()
	if table, ok := d.answers[key]; ok {
		return table, nil
	}
	arguments := []string{d.name}
	if key != "" {
		arguments = append(arguments, key)
	}
	table, err := d.parse([]byte(d.machine.getent(context.Background(), arguments...)))
	if err == nil {
		d.answers[key] = table
	}
	return table, err
}

// otherSources returns what nsswitch.conf names for this database besides the file.
func (d *database[T]) otherSources() []string {
	settings, _ := host.ReadFile(d.machine, "/etc/nsswitch.conf")
	for line := range strings.Lines(string(settings)) {
		line, _, _ = strings.Cut(line, "#")
		if name, sources, _ := strings.Cut(line, ":"); strings.TrimSpace(name) == d.name {
			return slices.DeleteFunc(strings.Fields(sources), func(source string) bool {
				return source == "files" || strings.Contains(source, "=")
			})
		}
	}
	return nil
}
