package linux

import (
	"bytes"
	"net"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/host"
)

// serveDNS knows one A record, for any name whose first label is www.
func serveDNS(t *testing.T) string {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	go func() {
		const headerSize = 12
		for query := make([]byte, 1500); ; {
			_, client, err := conn.ReadFrom(query)
			if err != nil {
				return
			}
			question := query[headerSize : headerSize+bytes.IndexByte(query[headerSize:], 0)+5]
			header, answer := "\x85\x83\x00\x01\x00\x00\x00\x00\x00\x00", ""
			if bytes.HasPrefix(question, []byte("\x03www")) {
				header, answer = "\x85\x80\x00\x01\x00\x01\x00\x00\x00\x00", "\xc0\x0c\x00\x01\x00\x01\x00\x00\x00\x3c\x00\x04\xc0\x00\x02\x07"
			}
			_, _ = conn.WriteTo(slices.Concat(query[:2], []byte(header), question, []byte(answer)), client)
		}
	}()
	return conn.LocalAddr().String()
}

func TestLookupDNS(t *testing.T) {
	server := serveDNS(t)
	for name, want := range map[string][]string{"www.example.test.": {"192.0.2.7"}, "other.example.test.": nil} {
		records, err := New(Options{}).LookupDNS(t.Context(), host.Question{Type: "A", Name: name, Server: server})
		require.NoError(t, err)
		assert.Equal(t, want, records, name)
	}
}
