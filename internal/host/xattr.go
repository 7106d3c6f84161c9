package host

// Xattr is the name of an extended attribute.
type Xattr string

const (
	// AccessACL and DefaultACL are in the kernel's format. On a real host, the first changes with the mode and sets it.
	AccessACL  Xattr = "system.posix_acl_access"
	DefaultACL Xattr = "system.posix_acl_default"
	// SELinuxLabel ends in a zero byte.
	SELinuxLabel Xattr = "security.selinux"
	// InodeFlags stands for what chattr(1) changes, as four bytes with the lowest first. PutFile does not keep them.
	InodeFlags Xattr = "flags"
)

// XattrView reads extended attributes.
type XattrView interface {
	// Xattr returns nil if the path itself lacks the attribute, or its file system has none.
	Xattr(Path, Xattr) ([]byte, error)
}

// XattrWriter changes them.
type XattrWriter interface {
	// SetXattr acts on the path itself, and fails if that is no longer the given file. No data removes the attribute.
	SetXattr(path Path, file FileID, name Xattr, data []byte) error
}
