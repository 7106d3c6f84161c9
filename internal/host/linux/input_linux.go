package linux

import (
	"io"
	"os"
	"strings"

	"golang.org/x/sys/unix"
)

// wholeInput holds a command's input in memory before the command starts. A pipe would end early if gosalt
// were killed, and a program such as crontab would install the part that it got.
func wholeInput(text string) io.Reader {
	fd, err := unix.MemfdCreate("stdin", unix.MFD_CLOEXEC)
	if err != nil {
		return strings.NewReader(text)
	}
	file := os.NewFile(uintptr(fd), "stdin")
	if _, err := file.WriteAt([]byte(text), 0); err != nil {
		file.Close()
		return strings.NewReader(text)
	}
	return file
}
