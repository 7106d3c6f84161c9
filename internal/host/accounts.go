package host

// AccountView looks up users and groups. One that does not exist matches fs.ErrNotExist.
type AccountView interface {
	User(name string) (User, error)
	UserByID(uid int) (User, error)
	Group(name string) (Group, error)
	GroupByID(gid int) (Group, error)
	// Users and Groups list the local databases.
	Users() ([]User, error)
	Groups() ([]Group, error)
}

// AccountWriter changes users and groups.
type AccountWriter interface{}

// User is an entry of the password database.
type User struct {
	Name               string
	UID, GID           int
	Gecos, Home, Shell string
}

// Group is an entry of the group database.
type Group struct {
	Name    string
	GID     int
	Members []string
}
