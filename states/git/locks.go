package git

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/modules/git"
	"gosalt/states"
)

// workplace is a repository, or a user's file of settings. A git that is killed there leaves lock files, which
// stop every later one. The journal tells those from the locks of other people's commands.
type workplace struct {
	env  *states.Env
	path host.Path
}

func (w workplace) thing() host.Thing { return host.Thing{Kind: "git command", Name: string(w.path)} }

// guard runs work, which starts git.
func (w workplace) guard(ctx context.Context, h host.Host, work func() error) error {
	// A file's clock may lag a little.
	since, err := json.Marshal(time.Now().Add(-time.Second))
	if err != nil {
		return err
	}
	if err := w.env.Journal.BeginWith(h, w.thing(), since); err != nil {
		return err
	}
	err = work()
	if wasKilled(ctx, err) {
		return err
	}
	return errors.Join(err, w.env.Journal.Finish(h, w.thing()))
}

func wasKilled(ctx context.Context, err error) bool {
	failure, _ := errors.AsType[tool.Failure](err)
	return ctx.Err() != nil || errors.Is(err, host.ErrTimeout) || failure.Status < 0 || tool.Said(err, "died of signal")
}

// tidying returns a Plan.Record that removes what a killed git has left, or nil if none was.
func (w workplace) tidying(ctx context.Context) func(host.Host) error {
	if !w.env.Journal.Unfinished(w.env.View(), w.thing()) {
		return nil
	}
	return func(h host.Host) error {
		if err := w.awaitGit(ctx, h); err != nil {
			return err
		}
		locks, err := w.staleLocks(h)
		if err != nil {
			return err
		}
		for _, lock := range locks {
			if err := h.Remove(lock); err != nil {
				return err
			}
		}
		return w.env.Journal.Finish(h, w.thing())
	}
}

func (w workplace) staleLocks(view host.FileView) ([]host.Path, error) {
	var since time.Time
	_ = json.Unmarshal(w.env.Journal.Note(view, w.thing()), &since) // without it, a lock of any age is stale
	candidates, err := w.files(view)
	var locks []host.Path
	for _, file := range candidates {
		isLock := strings.HasSuffix(file.Name, ".lock") || file.Name == "packed-refs.new"
		if isLock && file.Kind == host.File && !file.ModTime.Before(since) {
			locks = append(locks, file.Path)
		}
	}
	return locks, err
}

// files lists those that may be locks.
func (w workplace) files(view host.FileView) ([]host.Member, error) {
	path, err := view.Resolve(w.path)
	if err != nil {
		return nil, err
	}
	if info, _ := view.Stat(path); info.Kind != host.Dir {
		lock, err := host.OrAbsent(view.Lstat(path + ".lock"))
		return []host.Member{{Path: path + ".lock", Info: lock}}, err
	}
	folder := git.Folder(view, path)
	if _, err := view.Lstat(path.Join("refs")); err == nil && !git.IsRepository(view, path, false) {
		folder = path // a bare repository, perhaps still without its HEAD
	}
	// Whoever can write the file .git can name any folder in it.
	if _, err := view.Stat(folder.Join("HEAD")); err != nil && !path.Holds(folder) {
		return nil, nil
	}
	members, err := host.Tree(view, folder, -1)
	if errors.Is(err, fs.ErrNotExist) {
		return members, nil
	}
	return members, err
}

// awaitGit fails if some git stays at work here. It may have outlived the killed run, and a lock does not say whose it is.
func (w workplace) awaitGit(ctx context.Context, h host.Host) error {
	const patience, pause = 30 * time.Second, 100 * time.Millisecond
	dir, err := h.Resolve(w.path)
	if err != nil {
		return err
	}
	isGit := func(process host.Info) bool {
		program, _ := h.Lstat(host.Path("/proc").Join(process.Name + "/exe")) // most entries have none
		if host.Path(program.Target).Base() != "git" {
			return false
		}
		folder, _ := h.Lstat(host.Path("/proc").Join(process.Name + "/cwd"))
		words, _ := host.ReadFile(h, host.Path("/proc").Join(process.Name+"/cmdline"))
		clones := strings.Contains(string(words), string(w.path.Join(stagingName)))
		return clones || dir.Holds(host.Path(folder.Target))
	}
	for waited := time.Duration(0); ; waited += pause {
		processes, _ := h.ReadDir("/proc") // without it, nobody can tell
		at := slices.IndexFunc(processes, isGit)
		if at < 0 {
			return nil
		}
		if waited >= patience {
			return fmt.Errorf("a run was interrupted in %s, and git (process %s) is still at work there; apply again once it has ended", w.path, processes[at].Name)
		}
		if err := h.Wait(ctx, pause); err != nil {
			return err
		}
	}
}
