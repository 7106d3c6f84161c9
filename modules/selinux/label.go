package selinux

import (
	"cmp"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/value"
)

// noLabel is the type of a rule that keeps files from being relabelled.
const noLabel = "<<none>>"

// Label is a security context. An empty part is one that does not matter.
type Label struct {
	User  string `json:"sel_user,omitempty"`
	Role  string `json:"sel_role,omitempty"`
	Type  string `json:"sel_type,omitempty"`
	Level string `json:"sel_level,omitempty"`
}

// ParseLabel reads USER:ROLE:TYPE:LEVEL, whose level may have colons of its own.
func ParseLabel(text string) Label {
	if strings.EqualFold(text, noLabel) {
		return Label{Type: noLabel}
	}
	parts := append(strings.SplitN(text, ":", 4), "", "", "")
	return Label{parts[0], parts[1], parts[2], parts[3]}
}

// LabelOf returns the label of the path itself, which is zero if it has none.
func LabelOf(view host.View, path host.Path) (Label, error) {
	data, err := view.Xattr(path, host.SELinuxLabel)
	return ParseLabel(strings.TrimRight(string(data), "\x00")), err
}

// Put gives a file the label.
func (l Label) Put(h host.Host, path host.Path, file host.FileID) error {
	return h.SetXattr(path, file, host.SELinuxLabel, []byte(l.String()+"\x00"))
}

func (l Label) String() string {
	return strings.TrimRight(strings.Join([]string{l.User, l.Role, l.Type, l.Level}, ":"), ":")
}

// Over returns l, with old's parts for those that do not matter.
func (l Label) Over(old Label) Label {
	return Label{cmp.Or(l.User, old.User), cmp.Or(l.Role, old.Role), cmp.Or(l.Type, old.Type), cmp.Or(l.Level, old.Level)}
}

// unlike describes the parts that differ from other's.
func (l Label) unlike(other Label) *value.Dict {
	parts := value.NewDict()
	for _, part := range [][3]string{
		{"sel_user", l.User, other.User}, {"sel_role", l.Role, other.Role},
		{"sel_type", l.Type, other.Type}, {"sel_level", l.Level, other.Level},
	} {
		if part[1] != part[2] {
			parts.With(part[0], value.Str(part[1]))
		}
	}
	return parts
}
