package user

import (
	"context"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/host/posix"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/py/pyyaml"
	"gosalt/internal/value"
	"gosalt/states"
)

// machine passes for a real one. While it is dying, each tool is killed once it has written /etc/passwd.
type machine struct {
	*overlay.Overlay
	t     *testing.T
	dying bool
}

func killed() error { return tool.Failure{Program: "tool", Result: host.Result{Status: -9}} }

func newMachine(t *testing.T) *machine {
	profile, err := image.Builtin("debian")
	require.NoError(t, err)
	m := &machine{Overlay: overlay.New(image.New(profile), overlay.Options{}), t: t}
	m.write("/etc/default/useradd", "GROUP=1000\n")
	m.write("/etc/skel/a", "first")
	m.write("/etc/skel/deep/z", "last")
	return m
}

func (*machine) RunMode() host.RunMode { return host.Real }

func (m *machine) AddUser(ctx context.Context, user host.NewUser) error {
	if !m.dying {
		return m.Overlay.AddUser(ctx, user)
	}
	user.CreateHome = false
	user.OwnGroup = new(false)
	require.NoError(m.t, m.Overlay.AddUser(ctx, user))
	return killed()
}

func (m *machine) ChangeUser(ctx context.Context, name string, change host.UserChange) error {
	before, _ := m.User(name)
	if err := m.Overlay.ChangeUser(ctx, name, change); err != nil || !m.dying {
		return err
	}
	require.NoError(m.t, m.SetAttrs("/home/ann/a", host.Attrs{UID: &before.UID}))
	return killed()
}

func (m *machine) RemoveUser(_ context.Context, name string, _ host.UserRemoval) error {
	m.Overlay = overlay.New(without{m.Overlay, name}, overlay.Options{})
	return killed()
}

// without lacks a user in /etc/passwd, and nowhere else.
type without struct {
	host.View
	name string
}

func (w without) User(name string) (host.User, error) {
	if name == w.name {
		return host.User{}, posix.NoAccount("user", name)
	}
	return w.View.User(name)
}

func (w without) Users() ([]host.User, error) {
	users, err := w.View.Users()
	return slices.DeleteFunc(slices.Clone(users), func(user host.User) bool { return user.Name == w.name }), err
}

func (m *machine) write(path host.Path, text string) {
	require.NoError(m.t, host.MakeDirs(m, path.Dir(), host.Attrs{}))
	require.NoError(m.t, m.PutFile(path, host.Bytes(text), host.Attrs{}))
}

func (m *machine) plan(h host.Host, state states.State, words ...string) states.Plan {
	require.NoError(m.t, args.Bind(state, pyyaml.SplitArguments(words)))
	plan, err := state.Plan(m.t.Context(), &states.Env{Env: new(minion.Env).On(h), Journal: journal.Open("/var/lib/gosalt")})
	require.NoError(m.t, err)
	return plan
}

// apply also checks that a preview has the run's changes, and that nothing is left to do.
func (m *machine) apply(state states.State, words ...string) states.Report {
	scratch := overlay.New(m, overlay.Options{})
	preview := m.plan(scratch, state, words...)
	_, err := preview.Apply(m.t.Context(), scratch)
	require.NoError(m.t, err)
	report, err := m.plan(m, state, words...).Apply(m.t.Context(), m)
	require.NoError(m.t, err)
	assert.Equal(m.t, value.Repr(report.Changes), value.Repr(preview.Preview.Changes))
	assert.Nil(m.t, m.plan(m, state, words...).Apply)
	return report
}

func (m *machine) kill(state states.State, words ...string) {
	m.dying = true
	_, err := m.plan(m, state, words...).Apply(m.t.Context(), m)
	require.ErrorIs(m.t, err, killed())
	m.dying = false
}

func (m *machine) assertFile(path host.Path, text string, uid int) {
	data, err := host.ReadFile(m, path)
	require.NoError(m.t, err)
	assert.Equal(m.t, text, string(data), path)
	info, _ := m.Lstat(path)
	assert.Equal(m.t, uid, info.UID, path)
}

func TestAKilledAdditionIsFinished(t *testing.T) {
	m := newMachine(t)
	m.kill(&Present{}, "ann", "groups=adm")
	m.write("/home/ann/a", "fi")
	m.write("/home/ann/deep/z", "hers")

	report := m.apply(&Present{}, "ann", "groups=adm")
	assert.Contains(t, report.Comment, "Finished an interrupted change of user ann")
	own, err := m.GroupByID(1000)
	require.NoError(t, err)
	assert.Equal(t, "ann", own.Name)
	m.assertFile("/home/ann/a", "first", 1000)
	m.assertFile("/home/ann/deep/z", "hers", 0)

	require.NoError(t, m.Remove("/home/ann/a"))
	assert.Nil(t, m.plan(m, &Present{}, "ann").Apply, "what she removes is no sign of an interruption")
}

func TestAHomeThatWasThereIsNotFilled(t *testing.T) {
	m := newMachine(t)
	m.write("/home/ann/old", "kept")
	m.kill(&Present{}, "ann")
	m.apply(&Present{}, "ann")
	members, err := m.ReadDir("/home/ann")
	require.NoError(t, err)
	assert.Len(t, members, 1)
}

func TestAKilledRenumberingIsFinished(t *testing.T) {
	m := newMachine(t)
	m.apply(&Present{}, "ann")
	m.kill(&Present{}, "ann", "uid=2000", "allow_uid_change=true")
	m.apply(&Present{}, "ann", "uid=2000", "shell=/bin/false")
	m.assertFile("/home/ann/a", "first", 2000)
}

func TestAKilledRemovalIsFinished(t *testing.T) {
	m := newMachine(t)
	m.apply(&Present{}, "ann", "groups=adm")
	m.kill(&Absent{}, "ann")
	m.apply(&Absent{}, "ann")
	adm, _ := m.Group("adm")
	assert.Empty(t, adm.Members)
	_, err := m.Group("ann")
	assert.Error(t, err)
}

func TestAPreviewNamesWhatGoesAndNoHash(t *testing.T) {
	m := newMachine(t)
	assert.NotContains(t, value.Repr(m.apply(&Present{}, "ann", "groups=adm,staff", "password=$6$a$first").Changes), "first")
	assert.NotContains(t, value.Repr(m.apply(&Present{}, "ann", "password=$6$a$second").Changes), "second")
	assert.Contains(t, m.plan(m, &Present{}, "ann", "groups=staff").Preview.Comment, "set to be removed from: adm")
	assert.Contains(t, m.plan(m, &Absent{}, "ann", "purge=true").Preview.Comment, "the home /home/ann")
}
