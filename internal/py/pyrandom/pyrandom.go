// Package pyrandom gives the numbers that Python's random.Random gives for a seed, so that a seeded
// choice stays what it was under Salt. They are not fit for secrets.
package pyrandom

import (
	"crypto/sha512"
	"math"
	"math/big"
	"math/bits"
	"slices"
)

// The parameters of MT19937.
const (
	stateSize = 624
	shiftSize = 397
)

// Random is a Mersenne Twister.
type Random struct {
	state [stateSize]uint32
	next  int
}

// FromText is Random(text).
func FromText(text string) *Random {
	digest := sha512.Sum512([]byte(text))
	return FromInt(new(big.Int).SetBytes(append([]byte(text), digest[:]...)))
}

// FromInt is Random(seed).
func FromInt(seed *big.Int) *Random {
	magnitude := seed.Bytes()
	slices.Reverse(magnitude)
	key := make([]uint32, max(1, (len(magnitude)+3)/4))
	for i, octet := range magnitude {
		key[i/4] |= uint32(octet) << (i % 4 * 8)
	}
	r := &Random{}
	scrambled := func(i int, factor uint32) uint32 { return (r.state[i-1] ^ r.state[i-1]>>30) * factor }
	r.state[0] = 19650218
	for i := 1; i < stateSize; i++ {
		r.state[i] = scrambled(i, 1812433253) + uint32(i)
	}
	at := 1
	mix := func(factor, addend uint32) {
		r.state[at] = (r.state[at] ^ scrambled(at, factor)) + addend
		at++
		if at == stateSize {
			r.state[0], at = r.state[stateSize-1], 1
		}
	}
	for step := range max(stateSize, len(key)) {
		mix(1664525, key[step%len(key)]+uint32(step%len(key)))
	}
	for range stateSize - 1 {
		mix(1566083941, -uint32(at))
	}
	r.state[0] = 1 << 31
	return r
}

func (r *Random) uint32() uint32 {
	i := r.next
	r.next = (i + 1) % stateSize
	joined := r.state[i]&(1<<31) | r.state[r.next]&^(1<<31)
	r.state[i] = r.state[(i+shiftSize)%stateSize] ^ joined>>1 ^ joined&1*0x9908b0df
	word := r.state[i] ^ r.state[i]>>11
	word ^= word << 7 & 0x9d2c5680
	word ^= word << 15 & 0xefc60000
	return word ^ word>>18
}

// Below is randrange(limit). The limit must be above 0.
func (r *Random) Below(limit int) int {
	width := bits.Len(uint(limit))
	for {
		drawn := uint64(r.uint32() >> max(32-width, 0))
		if width > 32 {
			drawn |= uint64(r.uint32()>>(64-width)) << 32
		}
		if drawn < uint64(limit) {
			return int(drawn)
		}
	}
}

// Sample is sample(items, count). The count must be from 0 to len(items).
func Sample[T any](r *Random, items []T, count int) []T {
	// Python draws from a shrinking pool unless a set of the chosen ones would take less memory.
	poolLimit := 21.0
	if count > 5 {
		poolLimit += math.Pow(4, math.Ceil(math.Log(float64(count*3))/math.Log(4)))
	}
	chosen := make([]T, 0, count)
	if float64(len(items)) <= poolLimit {
		for pool := slices.Clone(items); len(chosen) < count; pool = pool[:len(pool)-1] {
			i := r.Below(len(pool))
			chosen, pool[i] = append(chosen, pool[i]), pool[len(pool)-1]
		}
		return chosen
	}
	for taken := map[int]bool{}; len(chosen) < count; {
		if i := r.Below(len(items)); !taken[i] {
			chosen, taken[i] = append(chosen, items[i]), true
		}
	}
	return chosen
}
