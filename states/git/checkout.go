package git

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/modules/git"
)

// checkout is the journal's note of a work tree whose files git is changing. git writes them one by one, then
// the index, and moves HEAD last; what it leaves when it is killed looks like a person's edits.
type checkout struct {
	// Dir is the target, or one of its submodules.
	Dir host.Path `json:"dir"`
	// From is empty if nothing was checked out.
	From string `json:"from,omitempty"`
	To   string `json:"to"`
	// NewFolder is where a submodule's repository is being cloned to.
	NewFolder host.Path `json:"new_folder,omitempty"`
}

func (f *following) checkoutThing() host.Thing {
	return host.Thing{Kind: "git checkout", Name: string(f.Target)}
}

// moveFiles runs the subcommand that makes a checkout.
func (f *following) moveFiles(ctx context.Context, h host.Host, c checkout, g git.Git, words ...string) error {
	note, err := json.Marshal(c)
	if err != nil {
		return err
	}
	if err := f.env.Journal.BeginWith(h, f.checkoutThing(), note); err != nil {
		return err
	}
	_, err = g.Run(ctx, h, words...)
	_, failed := errors.AsType[tool.Failure](err)
	untouched := tool.Said(err, "would be overwritten by") || tool.Said(err, "index.lock': File exists")
	switch {
	case err != nil && wasKilled(ctx, err):
		return err
	case failed && !untouched:
		return errors.Join(err, f.mend(ctx, h, c))
	}
	return errors.Join(err, f.env.Journal.Finish(h, f.checkoutThing()))
}

// interrupted returns the checkout that a run began and did not see to its end, or nil.
func (f *following) interrupted(view host.FileView) *checkout {
	var c checkout
	if json.Unmarshal(f.env.Journal.Note(view, f.checkoutThing()), &c) != nil || !f.Target.Holds(c.Dir) {
		return nil
	}
	return &c
}

func hasIndex(view host.FileView, folder host.Path) bool {
	_, err := view.Lstat(folder.Join("index"))
	return err == nil
}

// mend leaves a work tree as its HEAD has it, but for what people have changed.
func (f *following) mend(ctx context.Context, h host.Host, c checkout) error {
	var err error
	members, _ := h.ReadDir(c.Dir) // a submodule's folder may be missing
	isBlank := len(members) == 0 || len(members) == 1 && members[0].Name == ".git"
	switch {
	case c.NewFolder != "" && isBlank && !hasIndex(h, c.NewFolder):
		err = errors.Join(h.Remove(c.Dir.Join(".git")), h.Remove(c.NewFolder))
	case git.IsRepository(h, c.Dir, false):
		err = c.restore(ctx, h, f.git.At(c.Dir))
	}
	if err != nil {
		return fmt.Errorf("cannot repair the unfinished checkout in %s: %w", c.Dir, err)
	}
	return f.env.Journal.Finish(h, f.checkoutThing())
}

// restore takes an update back, and completes a first checkout.
func (c checkout) restore(ctx context.Context, h host.Host, g git.Git) error {
	head, err := g.Commit(ctx, h, "HEAD")
	if err != nil {
		return err
	}
	fetched, err := g.Commit(ctx, h, c.To)
	if err != nil || fetched == "" {
		return err
	}
	if head == "" || hasIndex(h, git.Folder(h, c.Dir)) {
		if head != c.From || head == c.To {
			return nil
		}
		return g.Repair(ctx, h, git.Passage{From: head, To: c.To, Back: true})
	}
	if head != c.To {
		// A submodule is cloned at its remote's default branch.
		if _, err := g.Run(ctx, h, "update-ref", "--no-deref", "HEAD", c.To); err != nil {
			return err
		}
	}
	return g.Repair(ctx, h, git.Passage{To: c.To})
}
