package file

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/value"
)

func TestEncode(t *testing.T) {
	for _, test := range []struct{ charset, onErrors, want string }{
		{"", "strict", "é€"},
		{"utf-8-sig", "strict", "\uFEFFé€"},
		{"UTF-16", "strict", "\xff\xfe\xe9\x00\xac\x20"},
		{"utf-32-be", "strict", "\x00\x00\x00\xe9\x00\x00\x20\xac"},
		{"cp1252", "strict", "\xe9\x80"},
		{"iso8859_15", "strict", "\xe9\xa4"},
		{"latin-1", "replace", "\xe9?"},
		{"ascii", "ignore", ""},
		{"latin-1", "xmlcharrefreplace", "\xe9&#8364;"},
	} {
		content, err := Encoding{Encoded{Charset(test.charset)}, test.onErrors}.Encode("é€")
		require.NoError(t, err)
		assert.Equal(t, test.want, string(content.(host.Bytes)), test)
	}
	assert.ErrorIs(t, new(Charset).DecodeArg(value.Str("rot13")), args.ErrUnsupported)
}

func FuzzAnEditKeepsTheBytes(f *testing.F) {
	f.Add([]byte("\xfe\xff\x00a"), "utf-16")
	f.Add([]byte("caf\xe9"), "latin-1")
	f.Add([]byte("\uFEFFa\r\n"), "")
	f.Fuzz(func(t *testing.T, data []byte, charset string) {
		doc, err := Document{}.holding(data, Charset(charset))
		if err != nil || len(data) == 0 {
			return
		}
		again, err := doc.codec.encode(doc.mark+doc.Text, strict)
		require.NoError(t, err)
		assert.Equal(t, data, []byte(again))
	})
}
