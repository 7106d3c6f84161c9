package main

import (
	"runtime"
	"runtime/debug"
)

// heapStep is the unit in which Go maps its heap, and the size at which it first collects.
const heapStep = 4 << 20

// ballast is memory that is never touched, and so takes no RAM. The collector counts it as live, and
// lets as much more garbage gather between two collections.
type ballast [][]byte

// prepareHeap gives a run 16 MiB without a collection, mostly in huge pages where Linux offers them on request.
// Most runs end within that, and would spend a third of their time collecting and faulting small pages in.
func prepareHeap() (blocks ballast) {
	const firstCollection = (24 + 16) << 20
	usual := debug.SetGCPercent(100 * firstCollection / heapStep)
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	// Advice holds only for what is mapped already. Each block is too large for the room that is left, so Go maps
	// almost a step more than the block takes.
	for size := heapStep; size <= 3*heapStep; size += heapStep {
		block := make([]byte, size+1)
		preferHugePages(block, size)
		blocks = append(blocks, block)
	}
	return blocks
}

// prepareLargeHeap asks for huge pages for a run that will hold up to size bytes.
func prepareLargeHeap(size int) ballast {
	blocks := ballast{make([]byte, 8*heapStep)}
	// The collection hands this block's addresses to what is allocated next.
	preferHugePages(make([]byte, min(size, spareAddresses())+1), 0)
	runtime.GC()
	return blocks
}
