package host

import (
	"fmt"
	"path"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Path is a clean, absolute path on a host.
type Path string

// ParsePath checks and cleans a path.
func ParsePath(text string) (Path, error) {
	if !path.IsAbs(text) {
		return "", fmt.Errorf("%q is not an absolute path", text)
	}
	return Path(path.Clean(text)), nil
}

func (p *Path) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err == nil {
		*p, err = ParsePath(text)
	}
	return err
}

// Dir returns the parent folder.
func (p Path) Dir() Path { return Path(path.Dir(string(p))) }

// Base returns the last name.
func (p Path) Base() string { return path.Base(string(p)) }

// Join returns the path of relative below p.
func (p Path) Join(relative string) Path { return Path(path.Join(string(p), relative)) }

// Holds reports whether other is p or lies below it.
func (p Path) Holds(other Path) bool {
	rest, ok := strings.CutPrefix(string(other), string(p))
	return ok && (p == "/" || rest == "" || rest[0] == '/')
}

// Mode is the twelve permission bits, as chmod takes them.
type Mode uint32

// The digits are octal whether YAML read them as text or as a number.
func (m *Mode) DecodeArg(given value.Value) error {
	digits := strings.TrimPrefix(strings.Trim(value.Text(given), `"'`), "0o")
	bits, err := strconv.ParseUint(digits, 8, 12)
	if err != nil {
		return fmt.Errorf("%s is not an octal mode such as 644 or '0755'", value.Repr(given))
	}
	*m = Mode(bits)
	return nil
}

// String returns four octal digits.
func (m Mode) String() string { return fmt.Sprintf("%04o", uint32(m)) }
