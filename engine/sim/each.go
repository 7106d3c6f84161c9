package sim

import (
	"context"
	"runtime"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Progress is told each time that an item is done. Its calls never overlap.
type Progress func(done, total int)

// Each calls work for every item, on all cores, until one returns an error. Memory stays bounded as long
// as work keeps no Run. progress may be nil.
func Each[T any](ctx context.Context, items []T, progress Progress, work func(ctx context.Context, index int, item T) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	var mutex sync.Mutex
	done := 0
	for index, item := range items {
		if inner.Err() != nil {
			break
		}
		group.Go(func() error {
			err := work(inner, index, item)
			mutex.Lock()
			defer mutex.Unlock()
			done++
			if progress != nil {
				progress(done, len(items))
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return ctx.Err()
}
