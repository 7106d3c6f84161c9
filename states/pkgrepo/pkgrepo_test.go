package pkgrepo

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"gosalt/internal/host"
	"gosalt/modules/pkg/repo"
	"gosalt/states"
)

func TestOwns(t *testing.T) {
	const line, list = "deb http://a.example/ stable main", "/etc/apt/sources.list.d/a.list"
	key := repo.Signing{KeyURL: "salt://key"}
	for _, test := range []struct {
		name  string
		given repo.Repository
		want  []string
	}{
		{line, repo.Repository{}, nil},
		{line, repo.Repository{File: "/etc/apt/sources.list"}, nil},
		{line, repo.Repository{File: list, SignedBy: "/others.gpg"}, []string{list}},
		{line, repo.Repository{File: list, SignedBy: "/own.gpg", Signing: key}, []string{list, "/own.gpg"}},
		{line, repo.Repository{Signing: key}, []string{"/etc/apt/trusted.gpg.d/a-example.gpg"}},
		{"epel", repo.Repository{}, []string{"/etc/yum.repos.d/epel.repo", "/etc/zypp/repos.d/epel.repo"}},
	} {
		test.given.Name = test.name
		state := Managed{test.given}
		var names []string
		for _, thing := range states.Owned(state) {
			names = append(names, thing.Name)
		}
		assert.Equal(t, test.want, names)
		assert.Equal(t, states.WithAnyone, state.Sharing())
	}
	assert.True(t, Absent{}.Removes(host.Thing{Kind: host.FileThing, Name: list}))
	assert.False(t, Absent{}.Removes(host.Thing{Kind: host.FileThing, Name: "/own.gpg"}))
}
