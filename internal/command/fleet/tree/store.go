package tree

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"gosalt/internal/command/fleet/wire"
)

// partial starts the name of content that is still arriving.
const partial = "partial-"

// Fetch is Offer.Read, seen from the node.
type Fetch func([]wire.Piece) ([][]byte, error)

// store keeps content in a private folder, under its digest. It syncs nothing, since it checks all that it reads.
type store struct {
	dir   string
	fetch Fetch
	// verified holds the digests that this process has checked.
	verified map[string]bool
}

func (s *store) path(blob wire.Blob) string { return filepath.Join(s.dir, blob.Digest) }

func (s *store) holds(blob wire.Blob) bool {
	if !s.verified[blob.Digest] {
		file, err := os.Open(s.path(blob))
		if err != nil {
			return false
		}
		defer file.Close()
		sum := sha256.New()
		_, err = io.Copy(sum, io.LimitReader(file, blob.Size+1))
		s.verified[blob.Digest] = err == nil && hex.EncodeToString(sum.Sum(nil)) == blob.Digest
	}
	return s.verified[blob.Digest]
}

// download fetches blobs, many small ones in one round trip and a large one in many.
func (s *store) download(blobs []wire.Blob) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	var arrived [][]byte
	for i, blob := range blobs {
		err := s.save(blob, func(offset int64) (piece []byte, err error) {
			if len(arrived) == 0 {
				wanted := []wire.Piece{{Digest: blob.Digest, Offset: offset}}
				for _, later := range blobs[i+1:] {
					wanted = append(wanted, wire.Piece{Digest: later.Digest})
				}
				arrived, err = s.fetch(wanted)
				if len(arrived) == 0 {
					return nil, errors.Join(err, io.ErrUnexpectedEOF)
				}
			}
			piece, arrived = arrived[0], arrived[1:]
			return piece, nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *store) save(blob wire.Blob, next func(offset int64) ([]byte, error)) error {
	file, err := os.CreateTemp(s.dir, partial)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	defer file.Close()
	sum := sha256.New()
	for offset, more := int64(0), true; more; {
		piece, err := next(offset)
		if err == nil {
			_, err = io.MultiWriter(file, sum).Write(piece)
		}
		if err != nil {
			return err
		}
		offset += int64(len(piece))
		more = len(piece) > 0 && offset < blob.Size
	}
	if hex.EncodeToString(sum.Sum(nil)) != blob.Digest {
		return fmt.Errorf("the content does not have the digest %s: a file has changed on the controller during the run", blob.Digest)
	}
	err = file.Close()
	if err == nil {
		err = os.Rename(file.Name(), s.path(blob))
	}
	s.verified[blob.Digest] = err == nil
	return err
}

// keepOnly removes all other content. Another run that misses some fetches it again.
func (s *store) keepOnly(digests map[string]bool) {
	members, _ := os.ReadDir(s.dir)
	for _, member := range members {
		described, err := member.Info()
		inUse := strings.HasPrefix(member.Name(), partial) && err == nil && time.Since(described.ModTime()) < time.Hour
		if !digests[member.Name()] && !inUse {
			_ = os.Remove(filepath.Join(s.dir, member.Name())) // what stays only takes room
		}
	}
}
