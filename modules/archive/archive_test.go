package archive

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/hex"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/ulikunitz/xz"
	"github.com/ulikunitz/xz/lzma"

	"gosalt/internal/args"
	"gosalt/internal/host"
)

// packTar takes members as "dir/", "link -> target", "hardlink => member" or "file", which holds its own name.
func packTar(members ...string) host.Bytes {
	var packed bytes.Buffer
	writer := tar.NewWriter(&packed)
	for _, member := range members {
		header := &tar.Header{Name: member, Mode: 0o755, Typeflag: tar.TypeReg, Size: int64(len(member))}
		if name, target, ok := strings.Cut(member, " -> "); ok {
			header = &tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeSymlink}
		} else if name, target, ok := strings.Cut(member, " => "); ok {
			header = &tar.Header{Name: name, Linkname: target, Typeflag: tar.TypeLink}
		} else if strings.HasSuffix(member, "/") {
			header.Typeflag, header.Size = tar.TypeDir, 0
		}
		_ = writer.WriteHeader(header)
		_, _ = io.WriteString(writer, member[:header.Size])
	}
	_ = writer.Close()
	return packed.Bytes()
}

func packZip(members ...string) host.Bytes {
	var packed bytes.Buffer
	writer := zip.NewWriter(&packed)
	for _, member := range members {
		name, content, isLink := strings.Cut(member, " -> ")
		header := &zip.FileHeader{Name: name}
		if isLink {
			header.SetMode(fs.ModeSymlink | 0o777)
		} else if !strings.HasSuffix(name, "/") {
			content = name
		}
		file, _ := writer.CreateHeader(header)
		_, _ = io.WriteString(file, content)
	}
	_ = writer.Close()
	return packed.Bytes()
}

func compress(data []byte, wrap func(io.Writer) (io.WriteCloser, error)) host.Bytes {
	var packed bytes.Buffer
	writer, _ := wrap(&packed)
	_, _ = writer.Write(data)
	_ = writer.Close()
	return packed.Bytes()
}

func gzipWriter(w io.Writer) (io.WriteCloser, error) { return gzip.NewWriter(w), nil }

func paths(archive *Archive) (found []string) {
	for _, member := range archive.Members {
		found = append(found, member.Path)
	}
	return found
}

func textOf(t *testing.T, member *Member) string {
	t.Helper()
	data, err := host.ReadAll(member.Content)
	require.NoError(t, err)
	return string(data)
}

func TestMembersThatWouldLeaveAreRefused(t *testing.T) {
	for _, members := range [][]string{
		{"top/../../x"}, {"../x"}, {"/x"}, {"top/.."},
		{"top/link -> ../..", "top/link/x"},
		{"top/link/x", "top/link -> ../.."},
		{"top/link -> ../..", "top/./link//deep/x"},
		{"top/link -> ../..", "top/link/", "top/link/x"},
		{"top/link/", "top/link -> ../..", "top/link/x"},
	} {
		for format, content := range map[Format]host.Bytes{Tar: packTar(members...), Zip: packZip(members...)} {
			for _, options := range []Options{{}, {Strip: 1}} {
				_, err := Open(t.Context(), content, format, options)
				require.Error(t, err, "%s %q", format, members)
				assert.Regexp(t, "outside the destination|both as a directory", err.Error())
			}
		}
	}
	_, err := Open(t.Context(), packTar("a/link -> ..", "b/link/x"), Tar, Options{Strip: 1})
	assert.ErrorContains(t, err, "outside the destination", "stripping brings the two together")
	_, err = Open(t.Context(), packTar("a => ../outside"), Tar, Options{})
	assert.ErrorContains(t, err, "no earlier file of the archive")
	_, err = Open(t.Context(), packTar(". -> .."), Tar, Options{})
	assert.ErrorContains(t, err, "would replace the destination")
}

func TestCompressionIsDetectedAndChecked(t *testing.T) {
	for name, wrap := range map[string]func(io.Writer) (io.WriteCloser, error){
		"gzip": gzipWriter,
		"xz":   func(w io.Writer) (io.WriteCloser, error) { return xz.NewWriter(w) },
		"lzma": func(w io.Writer) (io.WriteCloser, error) { return lzma.NewWriter(w) },
		"zstd": func(w io.Writer) (io.WriteCloser, error) { return zstd.NewWriter(w) },
	} {
		t.Run(name, func(t *testing.T) {
			packed := compress(packTar("app/", "app/a"), wrap)
			archive, err := Open(t.Context(), packed, Tar, Options{})
			require.NoError(t, err)
			assert.Equal(t, "app/a", textOf(t, archive.Members[1]))

			_, err = Open(t.Context(), packed[:len(packed)/2], Tar, Options{})
			assert.ErrorContains(t, err, "damaged")
		})
	}
}

func TestChecksumsAreCompared(t *testing.T) {
	packed := compress(packTar("a"), gzipWriter)
	_, err := Open(t.Context(), append(packed, make([]byte, 100)...), Tar, Options{})
	assert.NoError(t, err, "padding after the stream")
	packed[len(packed)-5]++
	_, err = Open(t.Context(), packed, Tar, Options{})
	assert.ErrorContains(t, err, "checksum")

	packed = bytes.Replace(packZip("name"), []byte("namename"), []byte("namenome"), 1)
	_, err = Open(t.Context(), packed, Zip, Options{})
	assert.ErrorContains(t, err, "checksum")
}

type countedContent struct {
	host.Bytes
	opens *int
}

func (c countedContent) Open() (io.ReadCloser, error) {
	*c.opens++
	return c.Bytes.Open()
}

func TestMembersAreReadInOnePassAndCanBeReopened(t *testing.T) {
	names := []string{"a", "b", "c", "d"}
	for format, packed := range map[Format]host.Bytes{Tar: compress(packTar(names...), gzipWriter), Zip: packZip(names...)} {
		content := countedContent{packed, new(0)}
		archive, err := Open(t.Context(), content, format, Options{})
		require.NoError(t, err)
		for i, member := range archive.Members {
			assert.Equal(t, names[i], textOf(t, member))
		}
		assert.LessOrEqual(t, *content.opens, 2)
		archive.Close()
		assert.Equal(t, "c", textOf(t, archive.Members[2]))
		assert.Equal(t, "a", textOf(t, archive.Members[0]))
	}
}

func TestOptionsSelectMembers(t *testing.T) {
	packed := packTar("./", "./app/", "./app/doc/", "./app/doc/a.md", "./app/run", "./app/again => ./app/run", "./app/run")
	for line, want := range map[string]string{
		"xzf":                          ". app app/doc app/doc/a.md app/again app/run",
		"z --strip-components=1":       "app app/doc app/doc/a.md app/again app/run",
		"-xv --strip 2":                "doc doc/a.md again run",
		"--strip=2 --exclude=doc":      "again run",
		"--strip=2 --exclude '*.md'":   "doc again run",
		"--strip=2 --exclude=app/run":  "doc doc/a.md again",
		"--strip=2 --exclude=un":       "doc doc/a.md again run",
		"--strip=2 ./app/doc/":         "doc doc/a.md",
		"--strip=2 --wildcards '*/r*'": "run",
	} {
		options, err := ParseOptions(Tar, line)
		require.NoError(t, err, line)
		archive, err := Open(t.Context(), packed, Tar, options)
		require.NoError(t, err, line)
		assert.Equal(t, strings.Fields(want), paths(archive), line)
	}
}

func TestUnzipExcludesByNameOrGlob(t *testing.T) {
	options := Options{omitted: []string{"*.conf", "app/[a]"}}
	archive, err := Open(t.Context(), packZip("app/run", "app/etc/a.conf", "app/[a]"), Zip, options)
	require.NoError(t, err)
	assert.Equal(t, []string{"app/run"}, paths(archive))
}

func TestOtherOptionsAreNamed(t *testing.T) {
	for line, name := range map[string]string{"--to-command=cat": "--to-command", "xP": "-P", "z -C /": "-C", "--absolute-names": "--absolute-names"} {
		_, err := ParseOptions(Tar, line)
		assert.ErrorIs(t, err, args.ErrUnsupported)
		assert.ErrorContains(t, err, name)
	}
	_, err := ParseOptions(Zip, "-o -j")
	assert.ErrorIs(t, err, args.ErrUnsupported)
	_, err = ParseOptions(Tar, "--strip-components=x")
	assert.ErrorContains(t, err, "needs a number")
}

func TestHasSingleTop(t *testing.T) {
	for members, want := range map[string]bool{"a/ a/x": true, "a/x": true, "./ ./x ./y": true, "a/ b/": false, "x": false, "a/ x": false} {
		archive, err := Open(t.Context(), packTar(strings.Fields(members)...), Tar, Options{})
		require.NoError(t, err)
		assert.Equal(t, want, archive.HasSingleTop(), members)
	}
}

func TestEncryptedZip(t *testing.T) {
	// Made by Info-ZIP with -P sesame.
	packed, err := hex.DecodeString("504b03041400090008007d3b225eb32fa51416000000320000000100000073109b79f7d7338ffa3f6edd5f6c40ddecbe3760" +
		"a8864c504b0708b32fa5141600000032000000504b01021e031400090008007d3b225eb32fa5141600000032000000010000" +
		"000000000001000000a4810000000073504b050600000000010001002f000000450000000000")
	require.NoError(t, err)
	archive, err := Open(t.Context(), host.Bytes(packed), Zip, Options{Password: "sesame"})
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("open ", 10), textOf(t, archive.Members[0]))

	_, err = Open(t.Context(), host.Bytes(packed), Zip, Options{Password: "barley"})
	assert.ErrorIs(t, err, errWrongPassword)
	_, err = Open(t.Context(), host.Bytes(packed), Zip, Options{})
	assert.ErrorContains(t, err, "password-protected")
}

func TestLimits(t *testing.T) {
	_, err := Open(t.Context(), packTar(strings.Repeat("n", MaxNameLength+1)), Tar, Options{})
	assert.ErrorContains(t, err, "longer than the limit")

	var header bytes.Buffer
	require.NoError(t, tar.NewWriter(&header).WriteHeader(&tar.Header{Name: "huge", Size: MaxContent + 1}))
	_, err = Open(t.Context(), host.Bytes(header.Bytes()), Tar, Options{})
	assert.ErrorContains(t, err, "more than the limit of 256 GiB")
}

func FuzzOpen(f *testing.F) {
	f.Add([]byte(packTar("a/", "a/b", "a/c => a/b", "a/d -> b")), "--strip=1")
	f.Add([]byte(compress(packTar("a"), gzipWriter)), "xzf --exclude '*.md'")
	f.Add([]byte(packZip("a/", "a/b", "a/d -> b")), "")
	f.Fuzz(func(t *testing.T, data []byte, line string) {
		for _, format := range []Format{Tar, Zip} {
			options, _ := ParseOptions(Tar, line)
			options.Password = line
			archive, err := Open(t.Context(), host.Bytes(data), format, options)
			if err != nil {
				continue
			}
			for _, member := range archive.Members {
				require.True(t, host.Path("/top/dest").Holds(host.Path("/top/dest").Join(member.Path)), member.Name)
			}
		}
	})
}

func BenchmarkOpenAndRead(b *testing.B) {
	for _, count := range []int{100, 1000, 10_000} {
		names := make([]string, count)
		for i := range names {
			names[i] = fmt.Sprintf("app/%d/%d", i/100, i)
		}
		packed := compress(packTar(names...), gzipWriter)
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				archive, err := Open(b.Context(), packed, Tar, Options{})
				require.NoError(b, err)
				for _, member := range archive.Members {
					require.NoError(b, readThrough(b.Context(), member.Content))
				}
			}
		})
	}
}
