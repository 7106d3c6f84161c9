package overlay

import (
	"cmp"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

// accounts is the part of Overlay that deals with users and groups.
type accounts struct {
	machine *Overlay
	base    host.AccountView
	// current is nil until the first change. A change edits a copy, so that a failure leaves no trace.
	current atomic.Pointer[databases]
	editing sync.Mutex
	// shadows maps a name to its host.Shadow, if that has changed.
	shadows sync.Map
}

type databases struct {
	users  []host.User
	groups []host.Group
	// localUsers and localGroups are the base's own. Any other account there is a directory's.
	localUsers  []host.User
	localGroups []host.Group
}

func newAccounts(machine *Overlay) *accounts { return &accounts{machine: machine, base: machine.base} }

func (a *accounts) User(name string) (host.User, error) {
	return findUser(a, name, a.base.User, userNamed(name))
}

func (a *accounts) UserByID(uid int) (host.User, error) {
	return findUser(a, uid, a.base.UserByID, func(user host.User) bool { return user.UID == uid })
}

func (a *accounts) Group(name string) (host.Group, error) {
	return findGroup(a, name, a.base.Group, groupNamed(name))
}

func (a *accounts) GroupByID(gid int) (host.Group, error) {
	return findGroup(a, gid, a.base.GroupByID, func(group host.Group) bool { return group.GID == gid })
}

func (a *accounts) Users() ([]host.User, error) {
	if current := a.current.Load(); current != nil {
		return slices.Clip(current.users), nil
	}
	return a.base.Users()
}

func (a *accounts) Groups() ([]host.Group, error) {
	if current := a.current.Load(); current != nil {
		return slices.Clip(current.groups), nil
	}
	return a.base.Groups()
}

func (a *accounts) Shadow(name string) (host.Shadow, error) {
	if a.current.Load() != nil {
		if _, err := a.User(name); err != nil {
			return host.Shadow{}, err
		}
		if entry, ok := a.shadows.Load(name); ok {
			return entry.(host.Shadow), nil
		}
	}
	return a.base.Shadow(name)
}

func userNamed(name string) func(host.User) bool {
	return func(user host.User) bool { return user.Name == name }
}

func groupNamed(name string) func(host.Group) bool {
	return func(group host.Group) bool { return group.Name == name }
}

func findUser[K string | int](a *accounts, key K, below func(K) (host.User, error), wanted func(host.User) bool) (host.User, error) {
	if current := a.current.Load(); current != nil {
		return find("user", key, current.users, current.localUsers, below, wanted)
	}
	return below(key)
}

func findGroup[K string | int](a *accounts, key K, below func(K) (host.Group, error), wanted func(host.Group) bool) (host.Group, error) {
	if current := a.current.Load(); current != nil {
		return find("group", key, current.groups, current.localGroups, below, wanted)
	}
	return below(key)
}

func find[K string | int, T any](kind string, key K, now, local []T, below func(K) (T, error), wanted func(T) bool) (none T, err error) {
	if i := slices.IndexFunc(now, wanted); i >= 0 {
		return now[i], nil
	}
	if slices.ContainsFunc(local, wanted) {
		return none, posix.NoAccount(kind, key)
	}
	return below(key)
}

var (
	errNotRoot  = errors.New("only root may change accounts")
	errNotLocal = errors.New("it is not a local account")
)

// edit runs change on a copy of the databases, unless there is a refusal, and keeps the copy if all is well.
func (a *accounts) edit(refusal error, change func(*databases) error) error {
	if uid, _ := a.machine.Self(); refusal != nil || uid != 0 {
		return cmp.Or(refusal, errNotRoot)
	}
	a.editing.Lock()
	defer a.editing.Unlock()
	current := a.current.Load()
	if current == nil {
		users, userErr := a.base.Users()
		groups, groupErr := a.base.Groups()
		if err := cmp.Or(userErr, groupErr); err != nil {
			return err
		}
		current = &databases{users: users, groups: groups, localUsers: users, localGroups: groups}
	}
	next := *current
	next.users, next.groups = slices.Clone(next.users), slices.Clone(next.groups)
	err := change(&next)
	if err == nil {
		a.current.Store(&next)
	}
	return err
}

// editEntry runs change on the local account that is wanted.
func editEntry[T any](entries []T, wanted func(T) bool, change func(*T) error) error {
	i := slices.IndexFunc(entries, wanted)
	if i < 0 {
		return errNotLocal
	}
	return change(&entries[i])
}

// assign copies a field of a change, if it is given.
func assign[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}
