package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/image"
	"gosalt/internal/host/overlay"
	"gosalt/internal/minion"
	"gosalt/internal/minion/journal"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
	"gosalt/states"
)

// node is a simulated machine, on which the tests are root, with one archive to download.
type node struct {
	host.Host
	t         *testing.T
	served    host.Bytes
	downloads int
	// full names a file that cannot be written.
	full host.Path
}

func newNode(t *testing.T, members ...string) *node {
	profile, err := image.Builtin("debian")
	require.NoError(t, err)
	return &node{Host: overlay.New(image.New(profile), overlay.Options{}), t: t, served: pack(members...)}
}

func (n *node) Download(context.Context, host.Download) (host.Content, error) {
	n.downloads++
	return n.served, nil
}

func (n *node) PutFile(path host.Path, content host.Content, attrs host.Attrs) error {
	if path == n.full {
		return errors.New("no space left")
	}
	return n.Host.PutFile(path, content, attrs)
}

// pack takes members as "dir/", "link -> target", "hardlink => member" or "file=content". All belong to 1234.
func pack(members ...string) host.Bytes {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	for _, member := range members {
		header, content := &tar.Header{Name: member, Mode: 0o555, Uid: 1234, Gid: 1234, Format: tar.FormatGNU}, ""
		if name, target, ok := strings.Cut(member, " -> "); ok {
			header.Name, header.Linkname, header.Typeflag = name, target, tar.TypeSymlink
		} else if name, target, ok := strings.Cut(member, " => "); ok {
			header.Name, header.Linkname, header.Typeflag = name, target, tar.TypeLink
		} else if name, text, ok := strings.Cut(member, "="); ok {
			header.Name, header.Size, header.Mode, content = name, int64(len(text)), 0o4755, text
		}
		_ = writer.WriteHeader(header)
		_, _ = io.WriteString(writer, content)
	}
	_ = writer.Close()
	return packed.Bytes()
}

// run applies the state with an ID, and with more arguments as the members of a JSON object.
func (n *node) run(id, more string) (states.Report, error) {
	given, err := pyjson.Load(&diag.Source{Text: "{" + more + "}"})
	require.NoError(n.t, err)
	digest, _ := host.DigestOf(n.served, "sha256")
	arguments := value.NewDict().With("name", value.Str("/opt/x")).
		With("source", value.Str("https://me:hunter2@archives.invalid/a.tar")).With("source_hash", value.Str(digest.Hex))
	value.Update(arguments, given.(*value.Dict), false)
	var state Extracted
	if err := args.Bind(&state, value.Args{Keywords: arguments}); err != nil {
		return states.Report{}, err
	}
	env := &states.Env{Env: new(minion.Env).On(n), Journal: journal.Open("/var/lib/gosalt"), Declaration: states.Declaration{ID: id}}
	plan, err := state.Plan(n.t.Context(), env)
	if err == nil && plan.Record != nil {
		err = plan.Record(n)
	}
	if err != nil || plan.Apply == nil {
		return plan.Preview, err
	}
	return plan.Apply(n.t.Context(), n)
}

func (n *node) changes(more string) bool {
	n.t.Helper()
	report, err := n.run("id", more)
	require.NoError(n.t, err)
	return report.Changes.Len() > 0
}

func (n *node) fails(more, message string) {
	n.t.Helper()
	_, err := n.run("id", more)
	assert.ErrorContains(n.t, err, message)
}

func (n *node) put(name host.Path, text string) {
	require.NoError(n.t, host.MakeDirs(n, name.Dir(), host.Attrs{}))
	require.NoError(n.t, n.PutFile(name, host.Bytes(text), host.Attrs{}))
}

func (n *node) read(name host.Path) string {
	n.t.Helper()
	data, err := host.ReadFile(n, name)
	require.NoError(n.t, err)
	return string(data)
}

// stat returns "mode uid:gid", or "" for a path that does not exist.
func (n *node) stat(name host.Path) string {
	info, err := n.Lstat(name)
	if err != nil {
		return ""
	}
	return fmt.Sprintf("%s %d:%d", info.Mode, info.UID, info.GID)
}

func TestANewHashExtractsAgain(t *testing.T) {
	n := newNode(t, "app/tool=1")
	assert.True(t, n.changes(""))
	n.served = pack("app/tool=2")
	assert.False(t, n.changes(`"source_hash_update": false`))
	assert.Equal(t, "1", n.read("/opt/x/app/tool"))
	assert.True(t, n.changes(""))
	assert.Equal(t, "2", n.read("/opt/x/app/tool"))
}

func TestAnUnchangedRunNeedsNoArchive(t *testing.T) {
	for _, more := range []string{"", `"skip_verify": true`, `"options": "--exclude=doc"`} {
		n := newNode(t, "app/tool=1", "app/doc=2", "app/l -> tool", "app/\xe9=odd")
		assert.True(t, n.changes(more))
		n.put("/opt/x/app/tool", "edited")
		assert.False(t, n.changes(more))
		assert.Equal(t, 1, n.downloads)

		require.NoError(t, n.Remove("/opt/x/app/l"))
		assert.True(t, n.changes(more))
	}
}

func TestAnotherKindOfHashIsNoNewArchive(t *testing.T) {
	n := newNode(t, "app/tool=1")
	n.changes("")
	digest, _ := host.DigestOf(n.served, "md5")
	assert.False(t, n.changes(fmt.Sprintf(`"source_hash": %q`, digest)))
}

func TestFilesInPlaceAreAdopted(t *testing.T) {
	n := newNode(t, "app/tool=1", "app/conf=default")
	n.put("/opt/x/app/tool", "1")
	n.put("/opt/x/app/conf", "edited")
	report, err := n.run("id", "")
	require.NoError(t, err)
	assert.Zero(t, report.Changes.Len())
	require.Len(t, report.Warnings, 1)
	assert.Contains(t, report.Warnings[0], "/opt/x/app/conf")

	assert.False(t, n.changes(""))
	assert.Equal(t, 1, n.downloads)
	n.served = pack("app/tool=2", "app/conf=default")
	assert.True(t, n.changes(""))
}

func TestAnIDThatNamesTheRelease(t *testing.T) {
	n := newNode(t)
	for _, release := range []string{"1", "2", "1"} {
		n.served = pack("app/tool=" + release)
		_, err := n.run("tool-"+release, "")
		require.NoError(t, err)
		assert.Equal(t, release, n.read("/opt/x/app/tool"))
	}
}

func TestArchivesThatShareAFileSettle(t *testing.T) {
	n := newNode(t)
	for pass := range 2 {
		for _, tool := range []string{"a", "b"} {
			n.served = pack("app/"+tool+"=", "app/LICENSE="+tool)
			report, err := n.run(tool, "")
			require.NoError(t, err)
			assert.Equal(t, pass == 0, report.Changes.Len() > 0)
		}
	}
}

func TestAnInterruptedExtractionIsFinished(t *testing.T) {
	const guard = `"if_missing": "/opt/x/app"`
	n := newNode(t, "app/a=1", "app/b=2")
	n.full = "/opt/x/app/b"
	n.fails(guard, "no space left")
	n.full = ""
	assert.True(t, n.changes(guard))
	assert.False(t, n.changes(guard))
}

func TestABadArchiveWritesNothing(t *testing.T) {
	n := newNode(t, "app/good=1", "app/../../escaped=2")
	n.put("/opt/x/app/kept", "")
	n.fails(`"clean": true`, "outside the destination")
	n.served = pack("app/good=1", "app/cut="+strings.Repeat("x", 2000))[:2000]
	n.fails(`"clean": true`, "damaged")
	n.put("/tmp/a.tar", string(pack("app/good=1")))
	n.fails(`"clean": true, "source": "/tmp/a.tar"`, "does not match actual checksum")

	assert.NotEmpty(t, n.stat("/opt/x/app/kept"))
	assert.Empty(t, n.stat("/opt/x/app/good"))
	assert.Empty(t, n.stat("/var/lib/gosalt"))
}

func TestLinksInTheDestinationAreNotFollowed(t *testing.T) {
	n := newNode(t, "app/x=1")
	n.put("/opt/x/neighbour", "")
	require.NoError(t, n.PutSymlink("/opt/x/app", "/etc", host.Attrs{}))
	n.fails(`"force": true`, "outside the destination")
	n.served = pack("app/", "app/x=1")
	n.fails("", "incorrect type")
	assert.True(t, n.changes(`"force": true`))
	assert.Empty(t, n.stat("/etc/x"))
}

func TestCleaningSparesTheArchive(t *testing.T) {
	n := newNode(t, "app/x=1")
	n.put("/opt/x/a.tar", string(n.served))
	n.fails(`"clean_parent": true, "source": "/opt/x/a.tar"`, "would remove the archive")
}

func TestOwners(t *testing.T) {
	n := newNode(t, "./", "./app/", "./app/tool=1", "./app/twin => ./app/tool")
	n.put("/opt/x/neighbour", "")
	n.changes("")
	assert.Equal(t, "0755 0:0", n.stat("/opt/x"), "a directory that existed keeps its own")
	assert.Equal(t, "0555 1234:1234", n.stat("/opt/x/app"))
	assert.Equal(t, "4755 1234:1234", n.stat("/opt/x/app/twin"))

	n.changes(`"user": "root", "overwrite": true`)
	assert.Equal(t, "0755 0:1234", n.stat("/opt/x/app/tool"), "no program becomes set-user-ID root")

	n.put("/etc/private", "")
	require.NoError(t, n.PutHardlink("/opt/x/app/hard", "/etc/private"))
	require.NoError(t, n.PutSymlink("/opt/x/app/soft", "/etc/private", host.Attrs{}))
	assert.True(t, n.changes(`"user": 7`))
	assert.False(t, n.changes(`"user": 7`))
	assert.Equal(t, "0755 7:1234", n.stat("/opt/x/app/twin"))
	assert.Equal(t, "0644 0:0", n.stat("/etc/private"))
	assert.Equal(t, "0644 0:0", n.stat("/opt/x/neighbour"))
}

func TestAProgramIsSetUserIDOnlyForItsOwnOwner(t *testing.T) {
	n := newNode(t, "app/tool=1")
	n.changes(`"options": "--no-same-owner"`)
	assert.Equal(t, "0755 0:0", n.stat("/opt/x/app/tool"))

	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, name := range []string{"zipped/", "zipped/tool"} {
		header := &zip.FileHeader{Name: name}
		header.SetMode(fs.ModeSetuid | fs.ModeSetgid | 0o755)
		_, err := writer.CreateHeader(header)
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	n.served = packed.Bytes()
	n.changes(`"archive_format": "zip"`)
	assert.Equal(t, "0755 0:0", n.stat("/opt/x/zipped/tool"))
	assert.Equal(t, "6755 0:0", n.stat("/opt/x/zipped"), "a directory runs nothing")
}

func TestEnforceOwnershipOn(t *testing.T) {
	n := newNode(t, "app/", "app/tool=1", "app/data/file=2")
	n.changes(`"user": 7, "enforce_ownership_on": "/opt/x/app/data"`)
	assert.Equal(t, "4755 1234:1234", n.stat("/opt/x/app/tool"))
	assert.Equal(t, "0755 7:1234", n.stat("/opt/x/app/data/file"))
}

func TestPasswordsStayOutOfReportsAndTheJournal(t *testing.T) {
	n := newNode(t, "app/tool=1")
	report, err := n.run("id", "")
	require.NoError(t, err)
	assert.NotContains(t, report.Comment, "hunter2")
	records, err := n.ReadDir("/var/lib/gosalt/archives")
	require.NoError(t, err)
	require.Len(t, records, 1)
	assert.NotContains(t, n.read(host.Path(path.Join("/var/lib/gosalt/archives", records[0].Name))), "hunter2")
	assert.Equal(t, "0700 0:0", n.stat("/var/lib/gosalt"))
}

func TestUnsupportedOptionsAreRefusedAtOnce(t *testing.T) {
	_, err := newNode(t).run("id", `"options": "--to-command=cat"`)
	assert.ErrorIs(t, err, args.ErrUnsupported)
}

func TestAResumedExtractionGivesItsFoldersTheirAttributes(t *testing.T) {
	const keeping = `"options": "--skip-old-files"`
	n := newNode(t, "./", "./app/", "./app/a=1", "./app/b=2")
	n.full = "/opt/x/app/b"
	n.fails(keeping, "no space left")
	n.fails(keeping, "no space left")
	n.full = ""
	assert.True(t, n.changes(keeping))
	assert.Equal(t, "0555 1234:1234", n.stat("/opt/x"))
	assert.Equal(t, "0555 1234:1234", n.stat("/opt/x/app"))
}

func TestAnotherArchiveLeavesAnUnfinishedOneUnfinished(t *testing.T) {
	n := newNode(t, "app/a=1", "app/b=2")
	n.full = "/opt/x/app/b"
	n.fails("", "no space left")
	first := n.served
	n.served = pack("app/a=1", "app/c=3")
	_, err := n.run("other", "")
	require.NoError(t, err)
	n.served = first
	n.full = ""
	assert.True(t, n.changes(`"if_missing": "/opt/x/app"`))
}

func TestADamagedRecordBlocksNothing(t *testing.T) {
	const folder host.Path = "/var/lib/gosalt/archives"
	holding := func(text string) func(*node, host.Path) {
		return func(n *node, record host.Path) { n.put(record, text) }
	}
	for name, damage := range map[string]func(*node, host.Path){
		"empty":        holding(""),
		"unknown hash": holding(`{"version": 1, "data": {"digest": "sha2=0", "files": ["app/tool"]}}`),
		"stray name":   holding(`{"version": 1, "data": {"unfinished": true, "dirs": ["../.."]}}`),
		"a directory": func(n *node, record host.Path) {
			require.NoError(t, n.Remove(record))
			n.put(record.Join("x"), "")
		},
		"no directory": func(n *node, _ host.Path) {
			require.NoError(t, n.Remove(folder))
			n.put(folder, "")
		},
	} {
		for _, id := range []string{"id", "other"} {
			n := newNode(t, "app/tool=1")
			n.changes("")
			records, err := n.ReadDir(folder)
			require.NoError(t, err)
			damage(n, folder.Join(records[0].Name))
			n.put("/opt/x/app/tool", "edited")
			report, err := n.run(id, "")
			require.NoError(t, err, name)
			assert.Zero(t, report.Changes.Len(), name)

			n.served = pack("app/tool=2")
			_, err = n.run(id, "")
			require.NoError(t, err, name)
			assert.Equal(t, "2", n.read("/opt/x/app/tool"), name)
		}
	}
}

func TestOptionsThatKeepFiles(t *testing.T) {
	for _, option := range []string{"--skip-old-files", "--keep-newer-files"} {
		n := newNode(t, "app/conf=shipped", "app/run=program")
		n.put("/opt/x/app/conf", "edited")
		assert.True(t, n.changes(fmt.Sprintf(`"options": %q`, option)))
		assert.Equal(t, "edited", n.read("/opt/x/app/conf"), option)
		assert.Equal(t, "program", n.read("/opt/x/app/run"), option)
	}
}

func TestTransform(t *testing.T) {
	const renaming = `"options": "--transform=s/^app-1.0/app/"`
	n := newNode(t, "app-1.0/", "app-1.0/run=1", "app-1.0/twin => app-1.0/run", "latest -> app-1.0")
	assert.True(t, n.changes(renaming))
	assert.False(t, n.changes(renaming))
	assert.Equal(t, "1", n.read("/opt/x/latest/twin"))
	assert.Empty(t, n.stat("/opt/x/app-1.0"))
	assert.True(t, n.changes(`"options": "--transform=s/^app-1.0/other/"`))

	n.fails(`"options": "--transform=s,^,../,"`, "outside the destination")
	n.fails(`"options": "--transform=s,^,/etc/,"`, "outside the destination")
	n.fails(`"options": "--transform=s,app-1.0/run,latest/run,"`, "beneath the link")
}
