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

// spread calls work on all cores for each item, and for each further item that work returns.
func spread[T any](pending []T, work func(T) []T) {
	var mutex sync.Mutex
	changed, busy := sync.NewCond(&mutex), 0
	inParallel(runtime.GOMAXPROCS(0), func(int) {
		mutex.Lock()
		defer mutex.Unlock()
		for len(pending) > 0 || busy > 0 {
			if len(pending) == 0 {
				changed.Wait()
				continue
			}
			item := pending[0]
			pending, busy = pending[1:], busy+1
			mutex.Unlock()
			more := work(item)
			mutex.Lock()
			pending, busy = append(pending, more...), busy-1
			changed.Broadcast()
		}
	})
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
		err = cmp.Or(<-turns[i], err)
		if err == nil {
			_, err = out.Write(buffer)
		}
		turns[i+1] <- err
		spare <- buffer
	})
	return <-turns[count]
}
