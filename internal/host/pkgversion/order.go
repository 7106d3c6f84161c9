// Package pkgversion orders the versions of deb and rpm packages, and matches them against Salt's conditions.
package pkgversion

import (
	"cmp"
	"strconv"
	"strings"

	rpm "github.com/knqyf263/go-rpm-version"
	deb "pault.ag/go/debian/version"
)

// Order compares two versions, giving -1, 0 or 1.
type Order func(a, b string) int

// Deb is dpkg's order. Like dpkg --compare-versions it takes malformed versions, such as v1.2.
func Deb(a, b string) int {
	if a == "" || b == "" {
		return cmp.Compare(len(a), len(b))
	}
	return cmp.Compare(deb.Compare(splitDeb(a), splitDeb(b)), 0)
}

func splitDeb(text string) (version deb.Version) {
	if before, after, ok := strings.Cut(text, ":"); ok {
		epoch, _ := strconv.ParseUint(before, 10, 32)
		version.Epoch, text = uint(epoch), after
	}
	version.Version = text
	if dash := strings.LastIndexByte(text, '-'); dash >= 0 {
		version.Version, version.Revision = text[:dash], text[dash+1:]
	}
	return version
}

// RPM is rpm's order. A version without a release equals each of its releases.
func RPM(a, b string) int {
	bareA, _, releasedA := strings.Cut(a, "-")
	bareB, _, releasedB := strings.Cut(b, "-")
	if !releasedA || !releasedB {
		a, b = bareA, bareB
	}
	return rpm.NewVersion(a).Compare(rpm.NewVersion(b))
}

// WithoutEpoch returns 2.0 for 1:2.0.
func WithoutEpoch(version string) string {
	return version[strings.IndexByte(version, ':')+1:]
}
