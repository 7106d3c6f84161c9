package zypper

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/host/linux/rpm"
	"gosalt/internal/host/pkgversion"
	"gosalt/internal/host/tool"
)

// stream is what zypper prints with --xmlout.
type stream struct {
	Messages []struct {
		Type string `xml:"type,attr"`
		Text string `xml:",chardata"`
	} `xml:"message"`
	Problems []string     `xml:"prompt>description"`
	Repos    []repository `xml:"repo-list>repo"`
	Found    []solvable   `xml:"search-result>solvable-list>solvable"`
	Updates  []solvable   `xml:"update-status>update-list>update"`
	Summary  struct {
		Groups []struct {
			XMLName xml.Name
			Members []solvable `xml:"solvable"`
		} `xml:",any"`
	} `xml:"install-summary"`
}

// solvable is a version of a package, or of a pattern or the like. A search has its Kind, and a summary its Type.
type solvable struct {
	Kind    string `xml:"kind,attr"`
	Type    string `xml:"type,attr"`
	Name    string `xml:"name,attr"`
	Edition string `xml:"edition,attr"`
	Arch    string `xml:"arch,attr"`
	Status  string `xml:"status,attr"`
	Repo    string `xml:"repository,attr"`
}

func (s solvable) isPackage() bool  { return cmp.Or(s.Kind, s.Type) == "package" }
func (s solvable) fullName() string { return rpm.FullName(s.Name, s.Arch) }

// ask runs a command that changes nothing. Its failure quotes zypper's complaints in place of the XML.
func (t Tool) ask(ctx context.Context, arguments ...string) (stream, error) {
	var answer stream
	zypper := command(append([]string{"--xmlout"}, arguments...)...)
	zypper.Env = []string{"ZYPP_READONLY_HACK=1"} // so that another zypper's lock is no obstacle
	text, err := t.run.Ask(ctx, zypper)
	unreadable := xml.Unmarshal([]byte(text), &answer)
	err = unlessNews(err)
	if failure, ok := errors.AsType[tool.Failure](err); ok && unreadable == nil {
		failure.Stderr += answer.complaints()
		return answer, failure
	}
	if err == nil && unreadable != nil {
		return answer, fmt.Errorf("zypper did not answer in XML: %w", unreadable)
	}
	return answer, err
}

func (s stream) complaints() string {
	lines := slices.Clone(s.Problems)
	for _, message := range s.Messages {
		if message.Type == "error" {
			lines = append(lines, message.Text)
		}
	}
	return strings.Join(lines, "\n")
}

// Installed asks rpm, and reads the locks.
func (t Tool) Installed(ctx context.Context) (*host.PackageDB, error) {
	db, err := rpm.Installed(ctx, t.run, host.Zypper)
	if err != nil {
		return nil, err
	}
	if err := t.addPatterns(ctx, db); err != nil {
		return nil, err
	}
	return db, t.readLocks(db)
}

// Inspect reads the name and version from the start of an .rpm file.
func (t Tool) Inspect(ctx context.Context, start string) (name, version string, err error) {
	return rpm.Inspect(ctx, t.run, start)
}

// search returns the packages that match exactly.
func (t Tool) search(ctx context.Context, among choice, arguments ...string) ([]solvable, error) {
	words := among.around("search", "--details", "--match-exact", "--case-sensitive", "--type", "package")
	answer, err := t.ask(ctx, slices.Concat([]string{"--no-refresh"}, words, arguments)...)
	if err != nil && !tool.Exited(err, notFound) {
		return nil, err
	}
	return answer.Found, nil
}

// Offers asks about all names at once, and then whether each unknown one is a pattern or a capability.
func (t Tool) Offers(ctx context.Context, names []string, from host.Repositories) (map[string]host.Offer, error) {
	if slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, "patch:") }) {
		return nil, errors.New("gosalt does not install zypper's patches; name their packages")
	}
	among, err := t.choose(ctx, from)
	if err != nil {
		return nil, err
	}
	offers, err := t.packageOffers(ctx, names, among, from)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if _, known := offers[name]; known {
			continue
		}
		providers, err := t.search(ctx, among, "--provides", capability(name))
		switch {
		case err != nil:
			return nil, err
		case len(providers) == 0:
		case strings.HasPrefix(name, host.PatternPrefix):
			offers[name] = among.offers(providers)[providers[0].fullName()]
		default:
			offers[name] = host.Offer{}
		}
	}
	return offers, nil
}

func (t Tool) packageOffers(
	ctx context.Context, names []string, among choice, from host.Repositories,
) (map[string]host.Offer, error) {
	var bare []string
	for _, name := range names {
		name, _ = host.CutRPMArch(name)
		bare = append(bare, name)
	}
	found, err := t.search(ctx, among, bare...)
	if err != nil {
		return nil, err
	}
	offers := among.offers(found)
	installed := slices.DeleteFunc(found, func(one solvable) bool { return one.Status != "installed" })
	if len(installed) == 0 || from.From != "" {
		return offers, nil
	}
	return offers, t.keepToUpdates(ctx, offers, installed, among)
}

// offers takes as the candidate the highest version in the most preferred repository, as zypper does.
func (c choice) offers(found []solvable) map[string]host.Offer {
	offers := map[string]host.Offer{}
	best := map[string]int{}
	for _, one := range found {
		priority, listed := c.priority(one.Repo)
		if !listed {
			continue
		}
		name := one.fullName()
		old, known := offers[name]
		offer := rpm.Offering(old, one.Edition)
		offer.Candidate = old.Candidate
		if !known || cmp.Or(best[name]-priority, pkgversion.RPM(one.Edition, old.Candidate)) > 0 {
			offer.Candidate = one.Edition
			best[name] = priority
		}
		offers[name] = offer
	}
	return offers
}

// keepToUpdates lets zypper choose for what is installed, as it does not move a package to another vendor.
// It says nothing of a locked package.
func (t Tool) keepToUpdates(
	ctx context.Context, offers map[string]host.Offer, installed []solvable, among choice,
) error {
	updates, err := t.updates(ctx, among)
	if err != nil {
		return err
	}
	locks, err := t.locks()
	if err != nil {
		return err
	}
	for _, one := range slices.Backward(installed) {
		name := one.fullName()
		offer := offers[name]
		if offer.Versions == nil {
			offer.Versions = []string{one.Edition}
		}
		if offer.Candidate == "" || !slices.ContainsFunc(locks, func(l lock) bool { return l.holds(name) }) {
			offer.Candidate = cmp.Or(updates[name], one.Edition)
		}
		offers[name] = offer
	}
	return nil
}

// updates maps packages to the versions that zypper would upgrade them to.
func (t Tool) updates(ctx context.Context, among choice) (map[string]string, error) {
	answer, err := t.ask(ctx, append([]string{"--no-refresh"}, among.around("list-updates")...)...)
	if err != nil {
		return nil, err
	}
	updates := map[string]string{}
	for _, update := range answer.Updates {
		if update.isPackage() {
			updates[update.fullName()] = update.Edition
		}
	}
	return updates, nil
}
