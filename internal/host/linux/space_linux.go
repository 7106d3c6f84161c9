package linux

import (
	"math"
	"os"

	"golang.org/x/sys/unix"
)

// freeSpace is without a bound where the file system tells none.
func freeSpace(file *os.File) int64 {
	var system unix.Statfs_t
	if err := unix.Fstatfs(int(file.Fd()), &system); err != nil || system.Blocks == 0 {
		return math.MaxInt64
	}
	return int64(system.Bfree) * int64(system.Bsize) //nolint:unconvert // Its type depends on the architecture.
}
