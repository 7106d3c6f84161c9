package group

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/host"
)

// directory knows every name, and has only root locally.
type directory struct{ host.AccountView }

func (directory) User(name string) (host.User, error)   { return host.User{Name: name}, nil }
func (directory) Group(name string) (host.Group, error) { return host.Group{Name: name}, nil }
func (directory) Users() ([]host.User, error)           { return []host.User{{Name: "root"}}, nil }
func (directory) Groups() ([]host.Group, error)         { return []host.Group{{Name: "root"}}, nil }

func TestLocalPassesOverADirectory(t *testing.T) {
	for _, c := range []struct {
		local bool
		name  string
		want  error
	}{{true, "root", nil}, {true, "ann", ErrForeign}, {false, "ann", nil}} {
		_, err := Libuser{OnlyLocal: c.local}.User(directory{}, c.name)
		assert.ErrorIs(t, err, c.want)
		_, err = Libuser{OnlyLocal: c.local}.Group(directory{}, c.name)
		assert.ErrorIs(t, err, c.want)
	}
}
