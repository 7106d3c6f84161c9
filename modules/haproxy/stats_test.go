package haproxy

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sample = "# pxname,svname,qcur,scur,last_chk,status,type,\nwww,one,1,2,\"a, \"\"b\"\"\",UP 1/3,2,\nwww,BACKEND\n"

func TestParseStats(t *testing.T) {
	all, err := parseStats(sample)
	require.NoError(t, err)
	wanted := stats{{role: server, proxy: "www", name: "one", status: "UP 1/3", queued: 1, sessions: 2}}
	assert.Equal(t, wanted, all.servers("www"))

	_, err = parseStats("Unknown command: 'show'\n  help")
	assert.EqualError(t, err, `HAProxy refused "show stat": Unknown command: 'show'`)
}

func FuzzParseStats(f *testing.F) {
	f.Add(sample)
	f.Fuzz(func(_ *testing.T, answer string) { _, _ = parseStats(answer) })
}
