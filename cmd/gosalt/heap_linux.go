package main

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// preferHugePages has the kernel back the start of the heap with huge pages, where it offers them only on
// request. Faulting small ones in takes a tenth of the time of resolving a model.
func preferHugePages() {
	// The block is never touched, and the collection hands its addresses to what is allocated next.
	_ = unix.Madvise(make([]byte, 14<<20), unix.MADV_HUGEPAGE) // advice only
	runtime.GC()
}
