package main

import (
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
)

// heapStep is the unit in which Go maps its heap, and the size at which it first collects.
const heapStep = 4 << 20

// simulatingGCPercent is for the commands that simulate every node, in which collecting would take a quarter of the time.
const simulatingGCPercent = 250

// ballast is memory that is never touched, and so takes no RAM. While it is kept, the collector counts it
// as live, and lets as much more garbage gather between two collections.
type ballast [][]byte

func userTunesHeap() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// prepareHeap gives a run 16 MiB without a collection, mostly in huge pages where Linux offers them on request.
// Most runs end within that, and would spend a third of their time collecting and faulting small pages in.
func prepareHeap(argv []string) (blocks ballast) {
	if userTunesHeap() {
		return nil
	}
	const firstCollection = (24 + 16) << 20
	usual := debug.SetGCPercent(100 * firstCollection / heapStep)
	// The command is the program's name or the first word. Later ones may be an SLS or a folder named test.
	commands := argv[:min(len(argv), 2)]
	if slices.Contains(commands, "validate") || slices.Contains(commands, "diff") {
		usual = simulatingGCPercent
	}
	runtime.AddCleanup(new([64]byte), func(percent int) { debug.SetGCPercent(percent) }, usual)
	// Advice holds only for what is mapped already. Each block is too large for the room that is left, so Go maps
	// almost a step more than the block takes.
	for size := heapStep; size <= 3*heapStep; size += heapStep {
		block := make([]byte, size+1)
		preferHugePages(block, size)
		blocks = append(blocks, block)
	}
	if !slices.ContainsFunc(commands, worksOnManyNodes) {
		return nil
	}
	return blocks
}

// worksOnManyNodes tells the commands that keep little alive while they make much garbage. They are better
// served by fewer collections, and a node that applies states by less memory.
func worksOnManyNodes(command string) bool {
	return slices.Contains([]string{"validate", "test", "diff", "pillar", "reclass", "lsp"}, filepath.Base(command))
}

// prepareInventoryHeap gives the resolving of that many nodes more huge pages, and fewer collections.
func prepareInventoryHeap(nodes int) ballast {
	const fewNodes, forClasses, forEachNode = 50, 48 << 20, 80 << 10
	if nodes < fewNodes || userTunesHeap() {
		return nil
	}
	blocks := ballast{make([]byte, 8*heapStep)}
	// The collection hands this block's addresses to what is allocated next.
	preferHugePages(make([]byte, min(forClasses+uint64(nodes)*forEachNode, spareAddresses())+1), 0)
	runtime.GC()
	return blocks
}
