package host

import (
	"bytes"
	"cmp"
	"io"
	"runtime"
	"slices"
	"sync"
)

const (
	compareBlock = 64 << 10
	// minComparePart is the least that is worth a core of its own, and maxCompareParts what a disk serves well.
	minComparePart  = 2 << 20
	maxCompareParts = 4
)

// SameContent compares without holding either side in memory.
func SameContent(a, b Content) (bool, error) {
	if a.Size() != b.Size() {
		return false, nil
	}
	if first, ok := a.(Bytes); ok {
		if second, ok := b.(Bytes); ok {
			return bytes.Equal(first, second), nil
		}
	}
	first, err := a.Open()
	if err != nil {
		return false, err
	}
	defer first.Close()
	second, err := b.Open()
	if err != nil {
		return false, err
	}
	defer second.Close()
	firstAt, firstSeeks := first.(io.ReaderAt)
	secondAt, secondSeeks := second.(io.ReaderAt)
	if parts := min(a.Size()/minComparePart, int64(runtime.GOMAXPROCS(0)), maxCompareParts); parts > 1 && firstSeeks && secondSeeks {
		return sameParts(firstAt, secondAt, a.Size(), parts)
	}
	return sameBytes(first, second, a.Size())
}

func sameParts(a, b io.ReaderAt, size, parts int64) (bool, error) {
	same, errs := make([]bool, parts), make([]error, parts)
	var group sync.WaitGroup
	for i := range parts {
		start := size * i / parts
		length := size*(i+1)/parts - start
		group.Go(func() {
			same[i], errs[i] = sameBytes(io.NewSectionReader(a, start, length), io.NewSectionReader(b, start, length), length)
		})
	}
	group.Wait()
	return !slices.Contains(same, false), cmp.Or(errs...)
}

func sameBytes(a, b io.Reader, size int64) (bool, error) {
	block := min(size, compareBlock)
	first, second := make([]byte, block), make([]byte, block)
	for ; size > 0; size -= block {
		block = min(size, block)
		_, errA := io.ReadFull(a, first[:block])
		_, errB := io.ReadFull(b, second[:block])
		if err := cmp.Or(errA, errB); err != nil || !bytes.Equal(first[:block], second[:block]) {
			return false, err
		}
	}
	return true, nil
}
