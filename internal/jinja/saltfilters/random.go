package saltfilters

import (
	"crypto"
	"crypto/rand"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"math/big"
	"strings"

	"gosalt/internal/py/pyrandom"
	"gosalt/internal/value"
	"gosalt/internal/value/builtin"
)

func randomFilters() table {
	return table{
		"random_str":     define(randomText, "size", ""),
		"random_hash":    define(randomHash, "size", "hash_type"),
		"rand_str":       define(randomHash, "size", "hash_type"),
		"gen_mac":        define(randomMAC, "prefix", ""),
		"random_sample":  define(randomSample, "value size", "seed"),
		"random_shuffle": define(randomShuffle, "value", "seed"),
	}
}

func randomBytes(count int) []byte {
	data := make([]byte, count)
	_, _ = rand.Read(data) // it never fails
	return data
}

func randomText(p *params) (value.Value, error) {
	size := needCount(p, 0)
	if err := builtin.CheckText(size, 1); err != nil {
		return nil, err
	}
	return value.Str(base64.StdEncoding.EncodeToString(randomBytes(size))[:size]), nil
}

// randomHash gives the digest of a number from 0 to size.
func randomHash(p *params) (value.Value, error) {
	h, err := hashNamed(p.Str(1, "md5"))
	if err != nil {
		return nil, err
	}
	limit := big.NewInt(int64(needCount(p, 0)))
	number, err := rand.Int(rand.Reader, limit.Add(limit, big.NewInt(1)))
	return value.Str(hex.EncodeToString(sum(h, number.Append(nil, 10)))), err
}

func hashNamed(name string) (hash.Hash, error) {
	for algorithm := crypto.MD5; algorithm <= crypto.SHA512; algorithm++ {
		if strings.EqualFold(strings.ReplaceAll(algorithm.String(), "-", ""), name) {
			return algorithm.New(), nil
		}
	}
	return nil, fmt.Errorf("the hash %q is not supported; use md5, sha1 or one from sha224 to sha512", name)
}

func randomMAC(p *params) (value.Value, error) {
	tail := randomBytes(3)
	return value.Str(fmt.Sprintf("%s:%02X:%02X:%02X", value.Text(input(p)), tail[0], tail[1], tail[2])), nil
}

// generator is seeded by parameter i if that is given.
func generator(p *params, i int) *pyrandom.Random {
	if !p.Given(i) {
		return pyrandom.FromText(rand.Text())
	}
	return pyrandom.FromText(hex.EncodeToString(sum(sha512.New(), needBytes(p, i))))
}

func randomSample(p *params) (value.Value, error) {
	items, size := p.Items(0), needCount(p, 1)
	if size > len(items) {
		return nil, errors.New("the sample is larger than the list")
	}
	return value.NewList(pyrandom.Sample(generator(p, 2), items, size)...), nil
}

func randomShuffle(p *params) (value.Value, error) {
	items := p.Items(0)
	return value.NewList(pyrandom.Sample(generator(p, 1), items, len(items))...), nil
}

// needCount returns parameter i, which must be an integer of at least 0.
func needCount(p *params, i int) int {
	count := p.NeedInt(i)
	if count < 0 {
		p.Fail(fmt.Errorf("a count cannot be negative, but is %d", count))
	}
	return max(count, 0)
}
