package archive

import (
	"archive/zip"
	"compress/flate"
	"errors"
	"fmt"
	"hash/crc32"
	"io"

	"gosalt/internal/args"
)

var errWrongPassword = errors.New("the password is wrong, or the archive is damaged")

func isEncrypted(file *zip.File) bool { return file.Flags&1 != 0 }

// openEncrypted reads a member under the traditional encryption of section 6.1 of PKWARE's APPNOTE,
// which is the one kind that Salt opens.
func openEncrypted(file *zip.File, password string) (io.ReadCloser, error) {
	const headerSize = 12
	switch {
	case file.Method != zip.Store && file.Method != zip.Deflate:
		return nil, fmt.Errorf("its kind of encryption is %w", args.ErrUnsupported)
	case password == "":
		return nil, errors.New("it is password-protected; set password")
	}
	raw, err := file.OpenRaw()
	if err != nil {
		return nil, err
	}
	cipher := &zipCipher{source: raw, keys: [3]uint32{0x12345678, 0x23456789, 0x34567890}}
	for _, b := range []byte(password) {
		cipher.absorb(b)
	}
	if _, err := io.CopyN(io.Discard, cipher, headerSize); err != nil {
		return nil, damaged(err)
	}
	checked := &checkedReader{source: cipher, file: file}
	if file.Method == zip.Deflate {
		checked.source = flate.NewReader(cipher)
	}
	return io.NopCloser(checked), nil
}

type zipCipher struct {
	source io.Reader
	keys   [3]uint32
}

func (c *zipCipher) absorb(plain byte) {
	step := func(sum uint32, b byte) uint32 { return crc32.IEEETable[byte(sum)^b] ^ sum>>8 }
	c.keys[0] = step(c.keys[0], plain)
	c.keys[1] = (c.keys[1]+c.keys[0]&0xff)*134775813 + 1
	c.keys[2] = step(c.keys[2], byte(c.keys[1]>>24))
}

func (c *zipCipher) Read(buffer []byte) (int, error) {
	n, err := c.source.Read(buffer)
	for i := range buffer[:n] {
		key := c.keys[2] | 2
		buffer[i] ^= byte(key * (key ^ 1) >> 8)
		c.absorb(buffer[i])
	}
	return n, err
}

// checkedReader fails unless what it reads has the member's size and checksum.
type checkedReader struct {
	source io.Reader
	file   *zip.File
	size   uint64
	sum    uint32
}

func (r *checkedReader) Read(buffer []byte) (int, error) {
	n, err := r.source.Read(buffer)
	r.size, r.sum = r.size+uint64(n), crc32.Update(r.sum, crc32.IEEETable, buffer[:n])
	complete := errors.Is(err, io.EOF) && r.size == r.file.UncompressedSize64 && r.sum == r.file.CRC32
	if r.size > r.file.UncompressedSize64 || err != nil && !complete {
		err = errWrongPassword
	}
	return n, err
}
