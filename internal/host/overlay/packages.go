package overlay

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"gosalt/internal/host"
)

// packages is the part of Overlay that deals with packages.
type packages struct {
	machine *Overlay

	packagesMutex sync.Mutex
	// edited is the database once anything has changed. Each change makes a new one, as callers compare them.
	edited *host.PackageDB
	// guessed is set once edited holds a change that the resolver has not worked out.
	guessed bool
	// latest spares the resolver a second call when a state applies what it has planned.
	latest answer
	// refreshSkipped is set once a real run would have had newer package lists.
	refreshSkipped atomic.Bool
}

// answer is the forecast of one transaction on one database.
type answer struct {
	host.Forecast
	before      *host.PackageDB
	transaction string
}

// forbidden is gosalt's own refusal, which an overlay on top does not doubt.
type forbidden struct{ error }

func (f forbidden) Unwrap() error { return f.error }

func newPackages(machine *Overlay) *packages { return &packages{machine: machine} }

func (p *packages) PackageManager() (host.PackageManager, error) {
	return p.machine.base.PackageManager()
}

func (p *packages) Packages(ctx context.Context) (*host.PackageDB, error) {
	p.packagesMutex.Lock()
	defer p.packagesMutex.Unlock()
	return p.database(ctx)
}

func (p *packages) database(ctx context.Context) (*host.PackageDB, error) {
	if p.edited != nil {
		return p.edited, nil
	}
	return p.machine.base.Packages(ctx)
}

func (p *packages) ExpectOffer(name string) { p.machine.base.ExpectOffer(name) }

// Offers goes by the lists as they are.
func (p *packages) Offers(ctx context.Context, names []string, from host.Repositories) (host.Catalog, error) {
	catalog, err := p.machine.base.Offers(ctx, names, p.withoutRefresh(from))
	// dnf and zypper fetch the lists that they lack even when they are not asked to refresh them.
	if manager, _ := p.PackageManager(); manager.IsRPM() && !catalog.Listed {
		p.refreshSkipped.Store(true)
	}
	if !p.refreshSkipped.Load() {
		return catalog, err
	}
	// Old lists prove nothing, nor does an error from them: apt refuses a target release that they lack.
	catalog.Certainty = max(catalog.Certainty, host.ListsOutdated)
	return catalog, ctx.Err()
}

func (p *packages) withoutRefresh(from host.Repositories) host.Repositories {
	if from.Refresh != host.RefreshNever {
		p.refreshSkipped.Store(true)
	}
	from.Refresh = host.RefreshNever
	from.ReadOnly = true
	return from
}

// Forecast takes a refusal for a doubt where the resolver cannot see all that a real run would have done by now.
func (p *packages) Forecast(ctx context.Context, transaction host.Transaction, before *host.PackageDB) (host.Forecast, error) {
	p.packagesMutex.Lock()
	defer p.packagesMutex.Unlock()
	return p.forecast(ctx, transaction, before)
}

func (p *packages) forecast(ctx context.Context, transaction host.Transaction, before *host.PackageDB) (host.Forecast, error) {
	transaction.Repositories = p.withoutRefresh(transaction.Repositories)
	key := describe(transaction)
	if p.latest.before == before && p.latest.transaction == key {
		return p.latest.Forecast, nil
	}
	forecast, err := p.resolve(ctx, transaction, before)
	switch {
	case err == nil:
	case errors.Is(err, host.ErrDeferred), errors.As(err, new(forbidden)), ctx.Err() != nil, p.seesAll(transaction.Action, before):
		return host.Forecast{}, err
	case transaction.Action == host.Install, transaction.Action == host.Remove, transaction.Action == host.Purge:
		forecast = host.Forecast{After: before, Doubt: err}
	default:
		return host.Forecast{}, fmt.Errorf("%w: %w", host.ErrDeferred, err)
	}
	forecast.After = forecast.After.Assuming(transaction)
	if err := transaction.Permits(before, forecast.After); err != nil {
		return host.Forecast{}, forbidden{err}
	}
	p.latest = answer{Forecast: forecast, before: before, transaction: key}
	return forecast, nil
}

// resolve leaves out the targets that the lists lack, for which the resolver would refuse all others too.
func (p *packages) resolve(ctx context.Context, transaction host.Transaction, before *host.PackageDB) (host.Forecast, error) {
	transaction.Targets = slices.DeleteFunc(slices.Clone(transaction.Targets), unlisted)
	if transaction.Action == host.Install && len(transaction.Targets) == 0 {
		return host.Forecast{After: before}, nil
	}
	return p.machine.base.Forecast(ctx, transaction, before)
}

func unlisted(target host.PackageTarget) bool { return target.Unlisted }

func (p *packages) seesAll(action host.PackageAction, before *host.PackageDB) bool {
	switch {
	case p.guessed, p.refreshSkipped.Load() && !action.Removes():
		return false
	case before.Manager.IsRPM() && p.edited != nil: // it can only be asked about the real database
		return false
	}
	return !slices.ContainsFunc(p.machine.Unforeseen(), func(effect host.Effect) bool { return !effect.Packages })
}

// describe tells transactions apart without reading their files.
func describe(transaction host.Transaction) string {
	transaction.Targets = slices.Clone(transaction.Targets)
	for i := range transaction.Targets {
		transaction.Targets[i].File = nil
	}
	return fmt.Sprint(transaction)
}

func (p *packages) InspectPackage(ctx context.Context, file host.Content) (name, version string, err error) {
	return p.machine.base.InspectPackage(ctx, file)
}

func (p *packages) RefreshPackageLists(_ context.Context, from host.Repositories) (string, error) {
	p.withoutRefresh(from)
	return "", nil
}

// ChangePackages is opaque: the packages' files, accounts and units are unknown.
func (p *packages) ChangePackages(ctx context.Context, transaction host.Transaction) error {
	var err error
	if !transaction.DownloadOnly {
		err = p.follow(ctx, transaction)
	}
	if err != nil && !errors.Is(err, host.ErrDeferred) {
		return err
	}
	effect := host.Effect{Packages: true}
	for _, target := range transaction.Targets {
		effect.Words = append(effect.Words, target.Name)
	}
	p.machine.note(effect)
	return err
}

func (p *packages) follow(ctx context.Context, transaction host.Transaction) error {
	p.packagesMutex.Lock()
	defer p.packagesMutex.Unlock()
	before, err := p.database(ctx)
	if err != nil {
		return err
	}
	forecast, err := p.forecast(ctx, transaction, before)
	if err != nil {
		return err
	}
	p.edited = forecast.After
	p.guessed = p.guessed || forecast.Doubt != nil || slices.ContainsFunc(transaction.Targets, unlisted)
	return nil
}

// A simulation has nothing to gain from working ahead.
func (*packages) Shares(context.Context, []host.Transaction) [][]string { return nil }
func (*packages) RefreshAhead(context.Context, host.Repositories)       {}
func (*packages) FinishPackages(context.Context) error                  { return nil }

func (p *packages) HoldPackages(ctx context.Context, names []string, hold bool) error {
	p.packagesMutex.Lock()
	defer p.packagesMutex.Unlock()
	before, err := p.database(ctx)
	if err != nil {
		return err
	}
	p.edited = before.Clone()
	for _, name := range names {
		delete(p.edited.Held, name)
		if hold {
			p.edited.Held[name] = true
		}
	}
	return nil
}
