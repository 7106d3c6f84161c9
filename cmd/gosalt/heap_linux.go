package main

import (
	"math"
	"unsafe"

	"golang.org/x/sys/unix"
)

// preferHugePages advises the kernel on a block and on the bytes beyond its end. The advice changes no content.
func preferHugePages(block []byte, beyond int) {
	_, _, _ = unix.Syscall(unix.SYS_MADVISE, uintptr(unsafe.Pointer(&block[0])), uintptr(len(block)+beyond), unix.MADV_HUGEPAGE)
}

// spareAddresses is how much may be mapped on a guess, even where the kernel does not overcommit memory.
func spareAddresses() uint64 {
	var machine unix.Sysinfo_t
	_ = unix.Sysinfo(&machine)                                                 // a failure leaves no memory to spare
	return min(uint64(machine.Totalram)*uint64(machine.Unit), math.MaxInt) / 8 //nolint:unconvert // 32 bits on some machines
}
