package host

import "context"

// AccountView looks up users and groups. One that does not exist matches fs.ErrNotExist.
// Do not change the slices that it returns.
type AccountView interface {
	User(name string) (User, error)
	UserByID(uid int) (User, error)
	Group(name string) (Group, error)
	GroupByID(gid int) (Group, error)
	// Users and Groups list the local databases.
	Users() ([]User, error)
	Groups() ([]Group, error)
	// Shadow returns a user's password and its ageing, which only root may read.
	Shadow(name string) (Shadow, error)
}

// AccountWriter changes local users and groups, as the tools of the shadow suite do.
type AccountWriter interface {
	AddUser(context.Context, NewUser) error
	ChangeUser(ctx context.Context, name string, change UserChange) error
	RemoveUser(ctx context.Context, name string, removal UserRemoval) error
	ChangeShadow(ctx context.Context, name string, change ShadowChange) error
	AddGroup(context.Context, NewGroup) error
	ChangeGroup(ctx context.Context, name string, change GroupChange) error
	RemoveGroup(ctx context.Context, name string) error
	// MendUser clears the locks of a tool that was killed, and makes the other account files agree with passwd and
	// group about one user. If that tool was to add the user, added says how.
	MendUser(ctx context.Context, name string, added *NewUser) error
	// MendGroup does the same for a group. If it was to get another number, its users follow it from oldGID.
	MendGroup(ctx context.Context, name string, oldGID *int) error
}

// User is an entry of the password database.
type User struct {
	Name               string
	UID, GID           int
	Gecos, Home, Shell string
	// Password is x where the hash is in the shadow database.
	Password string
}

// Group is an entry of the group database.
type Group struct {
	Name     string
	GID      int
	Members  []string
	Password string
}

// Shadow is an entry of the shadow database.
type Shadow struct {
	// Password is a hash. It starts with ! if it is locked.
	Name, Password string
	// LastChange and Expire are days since 1970, and the others are spans in days. Each is -1 if unset.
	LastChange, Min, Max, Warn, Inactive, Expire int
}

// NewUser is a user to add. What is nil or empty is left to the system's defaults.
type NewUser struct {
	Name               string
	UID, GID           *int
	Gecos, Home, Shell string
	// Groups are the supplementary ones.
	Groups []string
	// OwnGroup says whether a user without GID gets a group of the same name.
	OwnGroup                      *bool
	System, NonUnique, CreateHome bool
	// NoLogInit leaves the user out of lastlog and faillog.
	NoLogInit bool
}

// UserChange holds the fields to change; the others are nil.
type UserChange struct {
	Name, Gecos, Home, Shell *string
	UID, GID                 *int
	// Groups replaces the supplementary ones.
	Groups *[]string
	// MoveHome takes the old home's files to the new one.
	NonUnique, MoveHome bool
}

// UserRemoval says how to remove a user.
type UserRemoval struct {
	// Home removes the home folder and mail too. Force goes ahead although the user is logged in.
	Home, Force bool
}

// ShadowChange holds the fields to change; the others are nil. A new Password also sets LastChange.
type ShadowChange struct {
	Password                                     *string
	Locked                                       *bool
	LastChange, Min, Max, Warn, Inactive, Expire *int
}

// NewGroup is a group to add.
type NewGroup struct {
	Name              string
	GID               *int
	System, NonUnique bool
}

// GroupChange holds what to change.
type GroupChange struct {
	GID       *int
	NonUnique bool
	// Members replaces the members, before Add and Remove.
	Members     *[]string
	Add, Remove []string
}
