package file

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/kit/serializer"
)

func TestByteSize(t *testing.T) {
	for text, want := range map[value.Str]ByteSize{"12": 12, "12b": 12, "1K": 1024, "1 KiB": 1024, "1kb": 1000, "1.5M": 1572864} {
		var got ByteSize
		require.NoError(t, got.DecodeArg(text))
		assert.Equal(t, want, got, text)
	}
	for _, text := range []value.Str{"", "k", "-1", "1kk", "1ib", "1bb", "nan", "100e"} {
		assert.Error(t, new(ByteSize).DecodeArg(text), text)
	}
}

func TestEncoding(t *testing.T) {
	for encoding, want := range map[Encoding]string{
		{"", "strict"}:                   "é€",
		{"UTF-16", "strict"}:             "\xff\xfe\xe9\x00\xac\x20",
		{"cp1252", "strict"}:             "\xe9\x80",
		{"iso8859_15", "strict"}:         "\xe9\xa4",
		{"latin-1", "replace"}:           "\xe9?",
		{"ascii", "ignore"}:              "",
		{"latin-1", "xmlcharrefreplace"}: "\xe9&#8364;",
	} {
		content, err := encoding.encode("é€")
		require.NoError(t, err)
		assert.Equal(t, want, string(content.(host.Bytes)), encoding)
	}
}

func FuzzINISurvivesRewriting(f *testing.F) {
	f.Add("[a]\nKey: one\n  two\n; note\n[b]\nx=\n")
	f.Fuzz(func(t *testing.T, text string) {
		format, err := serializer.New("configparser", false, nil)
		require.NoError(t, err)
		data, err := format.Read(&diag.Source{Text: text})
		if err != nil {
			return
		}
		written, err := format.Write(data)
		require.NoError(t, err)
		again, err := format.Read(&diag.Source{Text: written})
		require.NoError(t, err)
		assert.True(t, value.Equal(data, again), "%s became %s", value.Repr(data), value.Repr(again))
	})
}
