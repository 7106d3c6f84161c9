package value

import (
	"slices"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"
)

func TestDictBehavesLikeAListOfPairs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		subject, model := NewDict(), []Entry{}
		// Sizes on both sides of scanLimit, with and without an index.
		for i := range rapid.IntRange(0, 3*scanLimit).Draw(t, "size") {
			subject.Set(Int(i), None)
			model = append(model, Entry{Key: Int(i), Value: None})
		}
		anyKey := rapid.OneOf(keys(), rapid.Map(rapid.Int64Range(0, 3*scanLimit), func(i int64) Value { return Int(i) }))
		place := func(key Value) int {
			return slices.IndexFunc(model, func(entry Entry) bool { return Equal(entry.Key, key) })
		}
		t.Repeat(map[string]func(*rapid.T){
			"set": func(t *rapid.T) {
				key, item := anyKey.Draw(t, "key"), Int(rapid.Int64().Draw(t, "item"))
				subject.Set(key, item)
				if i := place(key); i >= 0 {
					model[i].Value = item
				} else {
					model = append(model, Entry{Key: key, Value: item})
				}
			},
			"delete": func(t *rapid.T) {
				key := anyKey.Draw(t, "key")
				i := place(key)
				require.Equal(t, i >= 0, subject.Delete(key) != nil)
				require.Nil(t, subject.Get(key))
				if i >= 0 {
					model = slices.Delete(model, i, i+1)
				}
			},
			"": func(t *rapid.T) {
				require.True(t, slices.Equal(model, subject.Entries()))
				for _, entry := range model {
					require.Equal(t, entry.Value, subject.Get(entry.Key))
				}
			},
		})
	})
}

func TestNilDictReadsAsEmpty(t *testing.T) {
	var absent *Dict
	assert.Nil(t, absent.Field("a"))
	assert.Nil(t, absent.Get(Int(1)))
	assert.Nil(t, absent.Delete(Str("a")))
	assert.Equal(t, "{}", Repr(absent.Copy()))
	assert.True(t, Equal(absent, NewDict()))
}

func TestManyGoroutinesReadOneDict(t *testing.T) {
	shared := NewDict()
	for i := range 4 * scanLimit {
		shared.With(strconv.Itoa(i), Int(i))
	}
	shared = shared.Copy()
	var readers sync.WaitGroup
	for i := range 8 {
		readers.Go(func() { assert.Equal(t, Int(i), shared.Field(strconv.Itoa(i))) })
	}
	readers.Wait()
}

// pending is a Filler that gives each of its entries once.
type pending struct{ entries []Entry }

func (p *pending) Fill(key string) []Entry {
	i := slices.IndexFunc(p.entries, func(entry Entry) bool { return entry.Key == Str(key) })
	if i < 0 {
		return nil
	}
	found := p.entries[i]
	p.entries = slices.Delete(p.entries, i, i+1)
	return []Entry{found}
}

func (p *pending) FillAll() []Entry {
	rest := p.entries
	p.entries = nil
	return rest
}

func TestLazyDictComputesOnlyWhatIsAskedFor(t *testing.T) {
	filler := &pending{dict(Str("a"), Int(1), Str("b"), Int(2)).Entries()}
	lazy := NewLazyDict(filler)
	assert.Equal(t, Int(2), lazy.Field("b"))
	assert.Nil(t, lazy.Field("c"))
	assert.Len(t, filler.entries, 1)
	assert.Equal(t, 2, lazy.Len())
}

func TestLazyDictEqualsAnEagerOne(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		eager := dicts(1).Draw(t, "entries")
		lazy := NewLazyDict(&pending{eager.Copy().Entries()})
		for range rapid.IntRange(0, 6).Draw(t, "steps") {
			key := rapid.SampledFrom([]Str{"a", "b", "c", "d"}).Draw(t, "key")
			switch rapid.IntRange(0, 2).Draw(t, "action") {
			case 0:
				eager.Set(key, Int(7))
				lazy.Set(key, Int(7))
			case 1:
				require.Equal(t, eager.Delete(key), lazy.Delete(key))
			default:
				require.Equal(t, eager.Get(key), lazy.Get(key))
			}
		}
		require.True(t, Equal(lazy, eager), "%s and %s", Repr(lazy), Repr(eager))
	})
}

func TestHashable(t *testing.T) {
	assert.True(t, Hashable(NewTuple(Int(1), NewTuple(None))))
	assert.False(t, Hashable(NewTuple(Int(1), NewTuple(NewList()))))
	assert.False(t, Hashable(NewSet()))
}
