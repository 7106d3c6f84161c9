package reclass

import (
	"cmp"
	"io"
	"runtime"
	"sync"
	"sync/atomic"
)

// inParallel calls work for each number below count, in about that order, on all cores.
func inParallel(count int, work func(int)) {
	var next atomic.Int64
	drain := func() {
		for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
			work(i)
		}
	}
	var others sync.WaitGroup
	for range min(count, runtime.GOMAXPROCS(0)) - 1 {
		others.Go(drain)
	}
	drain()
	others.Wait()
}

// memo computes the value of each key once, for any number of goroutines. The zero memo is empty.
type memo[V any] struct {
	mutex  sync.Mutex
	values map[string]func() V
}

func (m *memo[V]) get(key string, compute func() V) V {
	m.mutex.Lock()
	once := m.values[key]
	if once == nil {
		if m.values == nil {
			m.values = map[string]func() V{}
		}
		once = sync.OnceValue(compute)
		m.values[key] = once
	}
	m.mutex.Unlock()
	return once()
}

// writeInOrder encodes count pieces on all cores, and writes each as soon as those before it are out.
func writeInOrder(out io.Writer, count int, encode func(buffer []byte, i int) ([]byte, error)) error {
	// A piece's turn comes with the first error so far.
	turns := make([]chan error, count+1)
	for i := range turns {
		turns[i] = make(chan error, 1)
	}
	turns[0] <- nil
	spare := make(chan []byte, count)
	inParallel(count, func(i int) {
		var buffer []byte
		select {
		case buffer = <-spare:
		default:
		}
		buffer, err := encode(buffer[:0], i)
		if err = cmp.Or(<-turns[i], err); err == nil {
			_, err = out.Write(buffer)
		}
		turns[i+1] <- err
		spare <- buffer
	})
	return <-turns[count]
}
