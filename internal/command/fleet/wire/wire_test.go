package wire

import (
	"bytes"
	"encoding/json"
	"math/big"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/engine/report"
	"gosalt/internal/value"
	"gosalt/states"
)

func drawScalar(t *rapid.T) value.Value {
	number, text := rapid.Int64().Draw(t, "number"), string(rapid.SliceOf(rapid.Byte()).Draw(t, "text"))
	moment := time.Unix(number%1e9, 0).UTC()
	return rapid.SampledFrom([]value.Value{
		value.None, value.Bool(number > 0), value.Int(number), value.Float(number) / 3, value.Str(text), value.Bytes(text),
		value.NewBigInt(new(big.Int).Lsh(big.NewInt(number), 70)), value.Time{Time: moment}, value.Time{Time: moment, DateOnly: true},
		value.Time{Time: moment.In(time.FixedZone("", 5400)), Zoned: true},
	}).Draw(t, "scalar")
}

func drawValue(t *rapid.T, depth int) value.Value {
	if depth == 0 {
		return drawScalar(t)
	}
	dict, list, set := &value.Dict{Ordered: rapid.Bool().Draw(t, "ordered")}, value.NewList(), value.NewSet()
	for range rapid.IntRange(0, 3).Draw(t, "size") {
		key, item := drawScalar(t), drawValue(t, depth-1)
		dict.Set(key, item)
		list.Append(item)
		set.Add(key)
	}
	return rapid.SampledFrom([]value.Value{dict, list, set, value.NewTuple(list.Items...)}).Draw(t, "container")
}

func TestDataKeepsTypesAndOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		original := drawValue(t, rapid.IntRange(0, 3).Draw(t, "depth"))
		data, err := Encode(original)
		require.NoError(t, err)
		decoded, err := data.Value()
		require.NoError(t, err)
		assert.Equal(t, value.TypedRepr(original), value.TypedRepr(decoded))
	})
}

func TestDataIsBounded(t *testing.T) {
	loop := value.NewList()
	loop.Append(loop, loop)
	_, err := Encode(loop)
	require.Error(t, err)
	for name, data := range map[string]Data{
		"deep": append(bytes.Repeat([]byte{tagList, 1}, value.MaxDepth+1), tagNone, 0), "a false count": {tagList, 0xff, 0xff, 0xff, 0x7f},
		"a list as a key": {tagDict, 2, tagList, 0, tagNone, 0}, "more than one value": {tagNone, 0, tagNone, 0},
	} {
		_, err := data.Value()
		assert.ErrorIs(t, err, ErrMalformed, name)
	}
}

func TestLargeChangesGiveWay(t *testing.T) {
	changes := value.NewDict().With("stdout", value.Str(strings.Repeat("x", 200)))
	result, err := StateOf(&engine.Result{Chunk: &low.Chunk{}, Report: states.Report{Changes: changes}}, 100).Result()
	require.NoError(t, err)
	assert.True(t, result.Changed())
	assert.Nil(t, result.Changes.Field("stdout"))
}

func TestLinkTellsAQuietPeerFromADeadOne(t *testing.T) {
	in, out, err := os.Pipe()
	require.NoError(t, err)
	defer in.Close()
	defer out.Close()
	link := NewLink[ToNode, ToNode](in, out, 10*time.Millisecond)
	defer link.Close()
	_, _, err = link.Receive(MaxToNode)
	require.ErrorIs(t, err, os.ErrDeadlineExceeded)

	link.SetSilenceLimit(5 * time.Second)
	go link.KeepAlive()
	sign, _, err := link.Receive(MaxToNode)
	require.NoError(t, err)
	assert.Zero(t, sign)
}

func FuzzData(f *testing.F) {
	f.Add([]byte{tagDict, 2, tagStr, 1, 'a', tagSet, 1, tagInt, 7})
	f.Fuzz(func(t *testing.T, data []byte) {
		if decoded, err := Data(data).Value(); err == nil {
			again, _ := Encode(decoded)
			_, err := again.Value()
			require.NoError(t, err)
		}
	})
}

// Whatever state a node reports can be printed, and holds no escape.
func FuzzState(f *testing.F) {
	f.Add(`{"ID": "a\u001b", "Status": 2, "Blocked": true, "File": "f", "Line": -1, "Faults": [{"Message": "m"}], "Changes": "DQIFAWECBw=="}`)
	f.Fuzz(func(t *testing.T, line string) {
		var state State
		if json.Unmarshal([]byte(line), &state) != nil {
			return
		}
		if result, err := state.Result(); err == nil {
			var text strings.Builder
			report.Text{Out: &text, Verbose: true}.Result(result)
			assert.NotContains(t, text.String(), "\x1b")
		}
	})
}
