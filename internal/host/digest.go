package host

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
)

// Digest is a hash of some content.
type Digest struct {
	// Algorithm is a name that NewHash knows, and Hex is in lower case.
	Algorithm, Hex string
}

// String returns "algorithm=hex", as source_hash is written.
func (d Digest) String() string { return d.Algorithm + "=" + d.Hex }

// NewHash returns the hash that Salt calls algorithm.
func NewHash(algorithm string) (hash.Hash, error) {
	switch algorithm {
	case "md5":
		return md5.New(), nil
	case "sha1":
		return sha1.New(), nil
	case "sha224":
		return sha256.New224(), nil
	case "sha256":
		return sha256.New(), nil
	case "sha384":
		return sha512.New384(), nil
	case "sha512":
		return sha512.New(), nil
	}
	return nil, fmt.Errorf("unknown hash %q; use md5, sha1, sha224, sha256, sha384 or sha512", algorithm)
}

// DigestOf hashes content without holding it in memory.
func DigestOf(content Content, algorithm string) (Digest, error) {
	sum, err := NewHash(algorithm)
	if err != nil {
		return Digest{}, err
	}
	reader, err := content.Open()
	if err != nil {
		return Digest{}, err
	}
	defer reader.Close()
	_, err = io.Copy(sum, reader)
	return Digest{Algorithm: algorithm, Hex: hex.EncodeToString(sum.Sum(nil))}, err
}
