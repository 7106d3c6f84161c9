package main

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages advises the kernel on a block and on the bytes beyond its end. The advice changes no content.
func preferHugePages(block []byte, beyond int) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(unsafe.Pointer(&block[0])), uintptr(len(block)+beyond), unix.MADV_HUGEPAGE)
}
