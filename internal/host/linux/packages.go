package linux

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/apt"
	"gosalt/internal/host/linux/dnf"
	"gosalt/internal/host/linux/zypper"
)

// packageTool drives one family of package tools, and remembers nothing.
type packageTool interface {
	Kind() host.PackageManager
	Installed(context.Context) (*host.PackageDB, error)
	Offers(ctx context.Context, names []string, from host.Repositories) (map[string]host.Offer, error)
	// Forecast works on before, which is the actual database or what a preview has made of it.
	Forecast(ctx context.Context, transaction host.Transaction, actual, before *host.PackageDB, files map[string]string) (host.Forecast, error)
	// Inspect reads the start of a package file.
	Inspect(ctx context.Context, start string) (name, version string, err error)
	// ListsTime returns when the package lists were fetched, or zero if there are none.
	ListsTime() time.Time
	// Sources names the files and folders that configure repositories and their keys.
	Sources() []host.Path
	Refresh(context.Context, host.Repositories) (string, error)
	// Change finds the targets that have a File under their names in files.
	Change(ctx context.Context, transaction host.Transaction, before *host.PackageDB, files map[string]string) error
	Hold(ctx context.Context, names []string, hold bool) error
}

// packages is the part of Host that deals with packages.
type packages struct {
	machine *Host
	tool    func() (packageTool, error)

	packagesMutex sync.Mutex
	// database is good until the count of commands passes databaseAt.
	database   *host.PackageDB
	databaseAt uint64
	// offers answers the names in asked, for the count of commands and the repositories in offersFor.
	expected  []string
	asked     map[string]bool
	offers    map[string]host.Offer
	offersFor string
	// surprises counts what may have changed apt's offers: all but an installation from its lists.
	surprises atomic.Uint64
	// refreshed describes the repositories as they were at this run's last refresh, and refreshedAt
	// is the generation then.
	refreshed   string
	refreshedAt uint64

	ahead ahead
}

func newPackages(machine *Host) *packages {
	return &packages{machine: machine, tool: sync.OnceValues(func() (packageTool, error) { return choosePackageTool(machine) })}
}

// choosePackageTool goes by os-release, since Debian can have dnf installed and Fedora apt. For a
// distribution that it does not know, it takes the tool that is there.
func choosePackageTool(machine *Host) (packageTool, error) {
	release, _ := host.ReadFile(machine, "/etc/os-release")
	for line := range strings.Lines(string(release)) {
		if key, ids, _ := strings.Cut(line, "="); key == "ID" || key == "ID_LIKE" {
			for id := range strings.FieldsSeq(strings.Trim(ids, "\"'\r\n")) {
				switch id {
				case "debian", "ubuntu":
					return apt.New(machine), nil
				case "rhel", "fedora", "centos", "rocky", "almalinux":
					return dnf.New(machine), nil
				case "suse", "opensuse", "sles":
					return zypper.New(machine), nil
				}
			}
		}
	}
	if _, err := machine.Stat("/usr/bin/apt-get"); err == nil {
		return apt.New(machine), nil
	}
	if _, err := machine.Stat("/usr/bin/dnf"); err == nil {
		return dnf.New(machine), nil
	}
	if _, err := machine.Stat("/usr/bin/zypper"); err == nil {
		return zypper.New(machine), nil
	}
	return nil, errors.New("packages need apt, dnf or zypper, and this machine has none of them")
}

func (p *packages) PackageManager() (host.PackageManager, error) {
	tool, err := p.tool()
	if err != nil {
		return "", err
	}
	return tool.Kind(), nil
}

func (p *packages) Packages(ctx context.Context) (*host.PackageDB, error) {
	tool, err := p.tool()
	if err != nil {
		return nil, err
	}
	p.packagesMutex.Lock()
	defer p.packagesMutex.Unlock()
	if now := p.machine.commands.Load(); p.database == nil || p.databaseAt != now {
		p.database, err = tool.Installed(ctx)
		p.databaseAt = now
	}
	return p.database, err
}

func (p *packages) ExpectOffer(name string) {
	p.packagesMutex.Lock()
	defer p.packagesMutex.Unlock()
	p.expected = append(p.expected, name)
}

func (p *packages) Offers(ctx context.Context, names []string, from host.Repositories) (catalog host.Catalog, err error) {
	tool, _, err := p.refresh(ctx, from)
	if err != nil {
		return catalog, err
	}
	catalog.Listed = !tool.ListsTime().IsZero()
	if len(names) == 0 {
		return catalog, nil
	}
	p.packagesMutex.Lock()
	defer p.packagesMutex.Unlock()
	from.Refresh = host.RefreshNever
	from.MaxAge = 0
	key := fmt.Sprint(p.machine.commands.Load(), from)
	if tool.Kind() == host.Apt {
		// Reading the lists again after each transaction would take as long as a small one.
		settings, _ := p.describe(append(tool.Sources(), "/etc/apt", "/etc/apt/apt.conf.d", "/etc/apt/preferences.d"))
		key = fmt.Sprint(p.surprises.Load(), settings, tool.ListsTime().UnixNano(), from)
	}
	if key != p.offersFor || slices.ContainsFunc(names, func(name string) bool { return !p.asked[name] }) {
		names = slices.Concat(names, p.expected)
		offers, err := tool.Offers(ctx, names, from)
		if err != nil {
			return catalog, err
		}
		p.offers = offers
		p.offersFor = key
		p.asked = map[string]bool{}
		for _, name := range names {
			p.asked[name] = true
		}
	}
	catalog.Offers = p.offers
	return catalog, nil
}

func (p *packages) Forecast(ctx context.Context, transaction host.Transaction, before *host.PackageDB) (host.Forecast, error) {
	if transaction.Action == host.Mend {
		return host.Forecast{After: before}, nil
	}
	tool, _, err := p.refresh(ctx, transaction.Repositories)
	if err != nil {
		return host.Forecast{}, err
	}
	actual, err := p.Packages(ctx)
	if err != nil {
		return host.Forecast{}, err
	}
	files, discard, err := stage(tool.Kind(), transaction.Targets)
	if err != nil {
		return host.Forecast{}, err
	}
	defer discard()
	forecast, err := tool.Forecast(ctx, transaction, actual, before, files)
	if err != nil && ctx.Err() == nil && (actual.Interrupted || len(before.Broken) > 0) { // a real run mends that first
		return host.Forecast{After: before, Doubt: err}, nil
	}
	return forecast, err
}

// maxPackageHeader is how much of a package file is read for its name and version, which come first.
const maxPackageHeader = 32 << 20

func (p *packages) InspectPackage(ctx context.Context, file host.Content) (name, version string, err error) {
	tool, err := p.tool()
	if err != nil {
		return "", "", err
	}
	reader, err := file.Open()
	if err != nil {
		return "", "", err
	}
	defer reader.Close()
	var start strings.Builder
	if _, err := io.Copy(&start, io.LimitReader(reader, maxPackageHeader)); err != nil {
		return "", "", err
	}
	return tool.Inspect(ctx, start.String())
}

func (p *packages) RefreshPackageLists(ctx context.Context, from host.Repositories) (string, error) {
	_, account, err := p.refresh(ctx, from)
	return account, err
}

// refresh returns the tool, with lists as fresh as from asks.
func (p *packages) refresh(ctx context.Context, from host.Repositories) (tool packageTool, account string, err error) {
	tool, err = p.tool()
	if err != nil || from.Refresh == host.RefreshNever {
		return tool, "", err
	}
	p.packagesMutex.Lock()
	defer p.packagesMutex.Unlock()
	sources, edited := p.describe(tool.Sources())
	if tool.Kind().IsRPM() { // it only fetches the lists of the repositories that are selected
		sources += fmt.Sprint(from.From, from.Enable, from.Disable, from.ImportKeys)
	}
	if sources == p.refreshed && (from.Refresh == host.RefreshOnce || p.refreshedAt == p.machine.effects()) {
		return tool, "", nil
	}
	if fetched := tool.ListsTime(); fetched.After(edited) && time.Since(fetched) < from.MaxAge {
		return tool, "", nil
	}
	if !p.isRefreshedAhead() {
		account, err = tool.Refresh(ctx, from)
	}
	if err != nil {
		return nil, "", err
	}
	p.refreshed = sources
	p.refreshedAt = p.machine.effects()
	return tool, account, nil
}

// describe returns text that changes with any of the files and folders, and the time of the last edit.
func (p *packages) describe(sources []host.Path) (description string, edited time.Time) {
	var text strings.Builder
	for _, source := range sources {
		self, _ := p.machine.Stat(source)
		members, _ := p.machine.ReadDir(source)
		for _, info := range append(members, self) {
			fmt.Fprintln(&text, info.Name, info.Size, info.ModTime.UnixNano())
			if info.ModTime.After(edited) {
				edited = info.ModTime
			}
		}
	}
	return text.String(), edited
}

func (p *packages) ChangePackages(ctx context.Context, transaction host.Transaction) error {
	tool, _, err := p.refresh(ctx, transaction.Repositories)
	if err != nil {
		return err
	}
	before, err := p.Packages(ctx)
	if err != nil {
		return err
	}
	files, discard, err := stage(tool.Kind(), transaction.Targets)
	if err != nil {
		return err
	}
	defer discard()
	if len(files) > 0 || transaction.Action != host.Install || transaction.AllowDowngrades {
		p.surprises.Add(1)
	}
	if own, isApt := tool.(apt.Tool); isApt {
		return p.changeWithApt(ctx, own, transaction, before, files)
	}
	return tool.Change(ctx, transaction, before, files)
}

// stage writes package files under the suffix by which the tools tell them from names.
func stage(kind host.PackageManager, targets []host.PackageTarget) (files map[string]string, discard func(), err error) {
	if !slices.ContainsFunc(targets, func(target host.PackageTarget) bool { return target.File != nil }) {
		return nil, func() {}, nil
	}
	folder, err := os.MkdirTemp("", "gosalt-packages-")
	if err != nil {
		return nil, nil, err
	}
	discard = func() { _ = os.RemoveAll(folder) }
	suffix := ".deb"
	if kind.IsRPM() {
		suffix = ".rpm"
	}
	files = map[string]string{}
	for i, target := range targets {
		if target.File == nil {
			continue
		}
		files[target.Name] = fmt.Sprint(folder, "/", i, suffix)
		if err := writeScratch(files[target.Name], target.File); err != nil {
			discard()
			return nil, nil, err
		}
	}
	return files, discard, nil
}

// writeScratch is no write to the machine: it is not counted, nor made durable.
func writeScratch(path string, content host.Content) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(copyContent(file, content), file.Close())
}

func (p *packages) HoldPackages(ctx context.Context, names []string, hold bool) error {
	tool, err := p.tool()
	if err != nil {
		return err
	}
	p.ahead.await()
	return tool.Hold(ctx, names, hold)
}
