package repo

import (
	"strings"

	"gosalt/internal/value"
)

// forZypper returns r with its arguments under the names that zypper's files have for them.
func (r Repository) forZypper() Repository {
	settings := value.NewDict()
	for key, given := range r.Settings.All() {
		switch name := value.Text(key); name {
		case "url":
			settings.With("baseurl", given)
		case "cache":
			settings.With("keeppackages", given)
		default:
			settings.With(name, given)
		}
	}
	if r.Refresh != nil {
		settings.With("autorefresh", value.Bool(*r.Refresh))
	}
	r.Settings = settings
	return r
}

// sameToZypper reports whether a setting differs only as zypper rewrites it: it leaves out defaults, and shortens URLs.
func sameToZypper(name, old, wanted string) bool {
	switch name {
	case "priority":
		return old == "" && wanted == "99"
	case "keeppackages", "autorefresh":
		return old == "" && meaning(wanted) == "0"
	case "baseurl":
		plain := func(url string) string { return strings.TrimRight(strings.Replace(url, ":///", ":/", 1), "/") }
		return plain(old) == plain(wanted)
	}
	return false
}
