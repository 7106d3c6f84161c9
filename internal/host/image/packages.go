package image

import (
	"context"
	"sync"

	"gosalt/internal/host"
)

// packages is the part of Image that deals with packages. Its repositories offer whatever is asked for.
type packages struct{ database func() *host.PackageDB }

func newPackages(machine *Image) *packages {
	return &packages{database: sync.OnceValue(func() *host.PackageDB {
		db := host.NewPackageDB(host.Apt, "amd64")
		switch machine.profile.Name {
		case "rocky":
			db = host.NewPackageDB(host.DNF, "x86_64")
		case "suse":
			db = host.NewPackageDB(host.Zypper, "x86_64")
		}
		for name, version := range machine.profile.Packages {
			db.Installed[name] = host.Package{Versions: []string{version}}
		}
		return db
	})}
}

func (p *packages) PackageManager() (host.PackageManager, error) { return p.database().Manager, nil }

func (p *packages) Packages(context.Context) (*host.PackageDB, error) { return p.database(), nil }

// An Image has no queries to save.
func (*packages) ExpectOffer(string) {}

func (*packages) Offers(context.Context, []string, host.Repositories) (host.Catalog, error) {
	return host.Catalog{Certainty: host.ListsSimulated}, nil
}

// An Image is up to date, and its packages have no relations.
func (*packages) Forecast(_ context.Context, transaction host.Transaction, before *host.PackageDB) (host.Forecast, error) {
	if transaction.Action == host.Autoremove || transaction.Action == host.Autopurge {
		return host.Forecast{}, host.ErrDeferred
	}
	return host.Forecast{After: before}, nil
}

func (*packages) InspectPackage(context.Context, host.Content) (name, version string, err error) {
	return "", "", host.ErrDeferred
}
