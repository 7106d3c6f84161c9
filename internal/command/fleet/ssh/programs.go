package ssh

import (
	"bytes"
	"debug/elf"
	"math"
	"sync"

	"github.com/klauspost/compress/gzip"

	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
)

// siblingPrefix and Go's name of an architecture make the name of a gosalt for other nodes.
const siblingPrefix = "gosalt-linux-"

// program is a build of gosalt. Its file stays open, so an upgrade in mid-run does not change what is sent.
type program struct {
	arch, digest string
	// packed returns it in gzip's format, which every node can read.
	packed func() ([]byte, error)
}

// stripped returns a function that reads what a kernel loads of a program, without its symbols and debugging data.
func stripped(file *os.File) func() io.Reader {
	header := make([]byte, 64)
	binary, err := elf.NewFile(file)
	if _, unread := file.ReadAt(header, 0); err != nil || unread != nil {
		return func() io.Reader { return io.NewSectionReader(file, 0, math.MaxInt64) }
	}
	var end uint64
	for _, segment := range binary.Progs {
		end = max(end, segment.Off+segment.Filesz)
	}
	// The header must no longer point to the table of sections: e_shoff, then e_shnum with e_shstrndx.
	if binary.Class == elf.ELFCLASS64 {
		clear(header[0x28:0x30])
		clear(header[0x3c:0x40])
	} else {
		clear(header[0x20:0x24])
		clear(header[0x30:0x34])
	}
	rest := int64(end) - int64(len(header))
	return func() io.Reader {
		return io.MultiReader(bytes.NewReader(header), io.NewSectionReader(file, int64(len(header)), rest))
	}
}

func pack(content io.Reader) ([]byte, error) {
	var packed bytes.Buffer
	writer, _ := gzip.NewWriterLevel(&packed, 7) // the level is valid; higher ones take seconds for a hundredth
	if _, err := io.Copy(writer, content); err != nil {
		return nil, err
	}
	err := writer.Close()
	return packed.Bytes(), err
}

// programs are the running gosalt and those beside it.
type programs struct {
	folder string
	all    []program
}

func findPrograms() (programs, error) {
	self, err := os.Executable()
	if err != nil {
		return programs{}, err
	}
	found := programs{folder: filepath.Dir(self)}
	if runtime.GOOS == "linux" {
		if err := found.add(runtime.GOARCH, self); err != nil {
			return found, err
		}
	}
	for _, arch := range []string{"amd64", "arm64", "arm", "386", "riscv64", "ppc64le", "s390x"} {
		if runtime.GOOS != "linux" || arch != runtime.GOARCH {
			if err := found.add(arch, filepath.Join(found.folder, siblingPrefix+arch)); err != nil && !os.IsNotExist(err) {
				return found, err
			}
		}
	}
	return found, nil
}

func (p *programs) add(arch, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	sum := sha256.New()
	content := stripped(file)
	_, err = io.Copy(sum, content())
	packed := sync.OnceValues(func() ([]byte, error) { return pack(content()) })
	p.all = append(p.all, program{arch, hex.EncodeToString(sum.Sum(nil)), packed})
	return err
}

func (p *programs) digests() string {
	digests := make([]string, len(p.all))
	for i, known := range p.all {
		digests[i] = known.digest
	}
	return strings.Join(digests, " ")
}

// suiting returns the program for a system, as `uname -sm` names it.
func (p *programs) suiting(system string) (program, error) {
	kernel, arch, _ := strings.Cut(system, " ")
	if kernel != "Linux" || !isPlain(arch, "") || len(arch) > 20 {
		return program{}, fmt.Errorf("the node runs %.40q, and gosalt needs Linux", system)
	}
	switch arch {
	case "x86_64":
		arch = "amd64"
	case "aarch64":
		arch = "arm64"
	case "armv6l", "armv7l", "armv8l":
		arch = "arm"
	case "i586", "i686":
		arch = "386"
	}
	for _, known := range p.all {
		if known.arch == arch {
			return known, nil
		}
	}
	return program{}, fmt.Errorf("the node's architecture is %s: put this version of gosalt for it at %s", arch, filepath.Join(p.folder, siblingPrefix+arch))
}
