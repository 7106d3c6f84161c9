package linux

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/apt"
)

// ahead is what a run with several of apt's transactions does early or late, to spare them the same work.
// Whatever fails here is only done again in its turn.
type ahead struct {
	mutex                   sync.Mutex
	excerpt, downloadedFrom *apt.Excerpt
	// background is held while a refresh or a download is under way.
	background sync.Mutex
	cancel     context.CancelFunc
	// refreshedAt is one more than the count of effects at an early refresh that has succeeded.
	refreshedAt atomic.Uint64
}

// aside is a host whose commands do not count as changes, nor wait for the background.
type aside struct{ *Host }

func (a aside) Run(ctx context.Context, command host.Command) (host.Result, error) {
	return a.Probe(ctx, command)
}

func (a *ahead) start(ctx context.Context, work func(context.Context)) {
	a.background.Lock()
	ctx, a.cancel = context.WithCancel(ctx)
	go func() {
		defer a.background.Unlock()
		work(ctx)
	}()
}

func (a *ahead) await() {
	a.background.Lock()
	defer a.background.Unlock()
}

func (p *packages) RefreshAhead(ctx context.Context, from host.Repositories) {
	p.ahead.mutex.Lock()
	defer p.ahead.mutex.Unlock()
	if manager, _ := p.PackageManager(); manager != host.Apt || from.Refresh == host.RefreshNever || from.MaxAge > 0 || p.ahead.cancel != nil {
		return
	}
	effects := p.machine.effects()
	p.ahead.start(ctx, func(ctx context.Context) {
		if _, err := apt.New(aside{p.machine}).Refresh(ctx, from); err == nil {
			p.ahead.refreshedAt.Store(effects + 1)
		}
	})
}

// isRefreshedAhead holds only if nothing has changed since, as anything might be a repository or the way to one.
func (p *packages) isRefreshedAhead() bool {
	p.ahead.await()
	return p.ahead.refreshedAt.Swap(0) == p.machine.effects()+1
}

// narrowed returns the tool with an excerpt of the lists if it has one that will do, or if later transactions make one pay.
func (p *packages) narrowed(ctx context.Context, tool apt.Tool, transaction host.Transaction, db *host.PackageDB) apt.Tool {
	p.ahead.await()
	var names []string
	if len(transaction.Later) > 0 {
		names = slices.Concat(transaction.Later, p.expected)
	}
	sources, _ := p.describe(tool.Sources())
	p.ahead.excerpt = tool.Renew(ctx, p.ahead.excerpt, sources, names, db)
	if p.ahead.excerpt.Covers(transaction, db) {
		return tool.Within(p.ahead.excerpt)
	}
	return tool
}

func (p *packages) Shares(ctx context.Context, installations []host.Transaction) [][]string {
	tool, _ := p.tool()
	own, isApt := tool.(apt.Tool)
	db, err := p.Packages(ctx)
	if !isApt || err != nil || db.Interrupted {
		return nil
	}
	p.ahead.mutex.Lock()
	defer p.ahead.mutex.Unlock()
	shares, _ := p.narrowed(ctx, own, installations[0], db).Shares(ctx, installations, db)
	return shares
}

// changeWithApt then starts to download what later states will install.
func (p *packages) changeWithApt(ctx context.Context, tool apt.Tool, transaction host.Transaction, before *host.PackageDB, files map[string]string) error {
	p.ahead.mutex.Lock()
	defer p.ahead.mutex.Unlock()
	tool = p.narrowed(ctx, tool, transaction, before)
	if len(transaction.Later) > 0 {
		tool.PauseManuals()
	}
	if err := tool.Change(ctx, transaction, before, files); err != nil {
		return err
	}
	p.packagesMutex.Lock()
	known := slices.DeleteFunc(slices.Clone(transaction.Later), func(name string) bool {
		return p.offers[name].Candidate == "" || transaction.Names(name)
	})
	p.packagesMutex.Unlock()
	if len(known) > 0 && p.ahead.downloadedFrom != p.ahead.excerpt {
		p.ahead.downloadedFrom = p.ahead.excerpt
		p.ahead.start(ctx, func(ctx context.Context) { tool.Download(ctx, known) })
	}
	return nil
}

// makeWay comes before an author's command or Python, which may use apt.
func (p *packages) makeWay() {
	p.ahead.await()
	p.surprises.Add(1)
}

func (p *packages) FinishPackages(ctx context.Context) error {
	p.ahead.mutex.Lock()
	defer p.ahead.mutex.Unlock()
	if p.ahead.cancel != nil {
		p.ahead.cancel()
	}
	p.ahead.await()
	p.ahead.excerpt.Discard()
	p.ahead.excerpt = nil
	if uid, _ := p.machine.Self(); uid != 0 || len(p.expected) == 0 {
		return nil
	}
	return apt.New(p.machine).ResumeManuals(context.WithoutCancel(ctx))
}
