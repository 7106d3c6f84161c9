package diag

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/spf13/afero"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestErrorShowsPlaceLineAndNotes(t *testing.T) {
	source := &Source{Name: "a.yml", Text: "one\r\n  two\r\n\n" + strings.Repeat("é", 2*maxExcerpt)}
	for want, fault := range map[string]*Error{
		"a.yml:2: bad\n    2 |   two\n    hint": Errorf(source.At(2), "bad").Note("hint").Note(""),
		"a.yml:3: bad":                          Errorf(source.At(3), "bad"),
		"a.yml:4: bad\n    4 | " + strings.Repeat("é", maxExcerpt): Errorf(source.At(4), "bad"),
		"a.yml:9: bad": Errorf(source.At(9), "bad"),
		"a.yml: bad":   Errorf(source.At(0), "bad"),
		"bad":          Errorf(Pos{}, "bad"),
	} {
		assert.EqualError(t, fault, want)
	}
}

func TestAtKeepsTheInnermostPlaceAndChangesNoOriginal(t *testing.T) {
	source := &Source{Name: "a.sls"}
	unplaced := Errorf(Pos{}, "cannot read: %w", fs.ErrNotExist)
	var faults List
	faults.Add(unplaced)
	faults.Addf(source.At(1), "placed")
	faults.Add(errors.New("plain"))

	err := At(source.At(5), faults.Err())
	require.EqualError(t, err, "a.sls:5: cannot read: file does not exist\na.sls:1: placed\na.sls:5: plain")
	require.ErrorIs(t, err, fs.ErrNotExist)
	assert.False(t, unplaced.Pos.Known())
	assert.NoError(t, At(source.At(5), nil))
}

func TestNotesOfASharedErrorStayApart(t *testing.T) {
	shared := Errorf(Pos{}, "bad").Note("1").Note("2").Note("3")
	a, b := shared.Note("a"), shared.Note("b")
	assert.Equal(t, []string{"3", "a", "b"}, []string{shared.Notes[len(shared.Notes)-1], a.Notes[3], b.Notes[3]})

	noted := func(note string) error {
		return Each(shared, func(fault *Error) { fault.Notes = append(fault.Notes, note) })
	}
	first, _ := noted("a"), noted("b")
	assert.Equal(t, "a", Split(first)[0].Notes[3])
}

func TestListFlattensAndKeepsOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var all List
		var want, got []string
		for _, group := range rapid.SliceOf(rapid.SliceOf(rapid.StringMatching(`[a-z]+`))).Draw(t, "groups") {
			var inner List
			for _, message := range group {
				inner.Add(errors.New(message))
			}
			all.Add(inner.Err())
			want = append(want, group...)
		}
		for _, fault := range Split(all.Err()) {
			got = append(got, fault.Error())
		}
		require.Equal(t, want, got)
	})
}

func TestRenderedTextPointsAtItsTemplate(t *testing.T) {
	template := &Source{Name: "map.jinja"}
	rendered := &Source{Name: "init.sls", Origins: []Pos{template.At(7), {}, template.At(9)}}
	for line, want := range map[int]string{0: "map.jinja:7", 1: "map.jinja:7", 2: "init.sls:2", 3: "map.jinja:9", 4: "map.jinja:9"} {
		assert.Equal(t, want, rendered.At(line).String())
	}
}

func TestReadSource(t *testing.T) {
	read := func(content string) (*Source, error) {
		fsys := afero.NewMemMapFs()
		require.NoError(t, afero.WriteFile(fsys, "/root/a.yml", []byte(content), 0o600))
		return ReadSource(fsys, "/root/a.yml", "a.yml")
	}
	source, err := read("\ufeffa: é")
	require.NoError(t, err)
	assert.Equal(t, &Source{Name: "a.yml", Text: "a: é"}, source)

	for content, want := range map[string]string{
		"a: 1\nb: caf\xe9\n":                 "a.yml:2: the file is not UTF-8",
		"\xff\xfea\x00":                      "a.yml:1: the file is not UTF-8",
		strings.Repeat("#", MaxSourceSize+1): "a.yml:1: the file is larger than the limit of 16 MiB",
	} {
		_, err := read(content)
		require.ErrorContains(t, err, want)
	}
	_, err = ReadSource(afero.NewMemMapFs(), "absent", "absent")
	assert.ErrorIs(t, err, fs.ErrNotExist)
}

func FuzzScanSource(f *testing.F) {
	f.Add("\ufeffa\r\nb")
	f.Add("a\n\xff")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := ScanSource(strings.NewReader(text), "a")
		assert.Equal(t, utf8.ValidString(text), err == nil)
	})
}

func TestDidYouMean(t *testing.T) {
	candidates := []string{"watch_in", "watch", "mode", "node", "a", "kubernetes_pause_image"}
	backwards := slices.Clone(candidates)
	slices.Reverse(backwards)
	for word, want := range map[string]string{
		"wathc_in": "watch_in", "mdoe": "mode", "MODE": "mode", "code": "mode", "kubernetes_pause_imge": "kubernetes_pause_image",
		"b": "", "": "", "watch": "", "unrelated": "",
	} {
		assert.Equal(t, want, Nearest(word, slices.Values(candidates)), word)
		assert.Equal(t, want, Nearest(word, slices.Values(backwards)), word)
	}
	assert.Equal(t, "did you mean mode?", DidYouMean("mod", slices.Values(candidates)))
	assert.Empty(t, DidYouMean("unrelated", slices.Values(candidates)))
}
