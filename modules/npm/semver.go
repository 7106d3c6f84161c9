package npm

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// version is a release, or a partial one such as 1.2.
type version struct {
	numbers    []int
	prerelease string
}

func parseVersion(text string) (version, bool) {
	text, _, _ = strings.Cut(strings.TrimPrefix(text, "v"), "+")
	text, prerelease, _ := strings.Cut(text, "-")
	found := version{prerelease: prerelease}
	parts := strings.Split(text, ".")
	for _, part := range parts {
		if part == "x" || part == "X" || part == "*" {
			break
		}
		number, err := strconv.Atoi(part)
		if err != nil {
			return version{}, false
		}
		found.numbers = append(found.numbers, number)
	}
	return found, len(parts) <= 3
}

// against compares only as many numbers as bound has, so 1.2.3 is level with 1.2.
func (v version) against(bound version) int {
	order := slices.Compare(v.numbers[:min(len(v.numbers), len(bound.numbers))], bound.numbers)
	switch {
	case order != 0 || len(bound.numbers) < 3:
		return order
	case v.prerelease == "" || bound.prerelease == "":
		return strings.Compare(bound.prerelease, v.prerelease) // a release follows its prereleases
	}
	return slices.CompareFunc(strings.Split(v.prerelease, "."), strings.Split(bound.prerelease, "."), compareLabels)
}

func compareLabels(a, b string) int {
	if strings.Trim(a+b, "0123456789") == "" {
		return cmp.Or(cmp.Compare(len(a), len(b)), strings.Compare(a, b))
	}
	return strings.Compare(a, b)
}

type comparison struct {
	operator string
	bound    version
}

func (c comparison) holds(v version) bool {
	order := v.against(c.bound)
	numbers := c.bound.numbers
	switch c.operator {
	case "~", "~>":
		return order >= 0 && v.against(version{numbers: numbers[:min(2, len(numbers))]}) == 0
	case "^":
		fixed := cmp.Or(1+slices.IndexFunc(numbers, func(number int) bool { return number > 0 }), len(numbers))
		return order >= 0 && slices.Equal(v.numbers[:fixed], numbers[:fixed])
	}
	return strings.Contains(cmp.Or(c.operator, "="), [3]string{"<", "=", ">"}[order+1])
}

// versionRange holds the versions that meet all comparisons of any of its alternatives. See npm's semver(7).
type versionRange [][]comparison

func parseRange(text string) (versionRange, bool) {
	text = regexp.MustCompile(`([^\s|]+) +- +`).ReplaceAllString(text, ">=$1 <=")
	term := regexp.MustCompile(` *(<=|>=|~>|[<>=~^])? *(\S+)`)
	var all versionRange
	for alternative := range strings.SplitSeq(text, "||") {
		var comparisons []comparison
		for _, found := range term.FindAllStringSubmatch(alternative, -1) {
			bound, ok := parseVersion(found[2])
			if !ok {
				return nil, false
			}
			comparisons = append(comparisons, comparison{found[1], bound})
		}
		all = append(all, comparisons)
	}
	return all, true
}

func (r versionRange) holds(text string) bool {
	v, ok := parseVersion(text)
	return ok && len(v.numbers) == 3 && slices.ContainsFunc(r, func(comparisons []comparison) bool {
		// A prerelease counts only where the range names one of the same release.
		invites := func(c comparison) bool { return c.bound.prerelease != "" && slices.Equal(c.bound.numbers, v.numbers) }
		if v.prerelease != "" && !slices.ContainsFunc(comparisons, invites) {
			return false
		}
		return !slices.ContainsFunc(comparisons, func(c comparison) bool { return !c.holds(v) })
	})
}

// lowest is the version that a simulation installs. It is empty if the range starts at none.
func (r versionRange) lowest() string {
	if len(r[0]) == 0 {
		return ""
	}
	bound := r[0][0].bound
	n := slices.Concat(bound.numbers, []int{0, 0, 0})
	text := strings.TrimSuffix(fmt.Sprintf("%d.%d.%d-%s", n[0], n[1], n[2], bound.prerelease), "-")
	if len(bound.numbers) == 0 || !r.holds(text) {
		return ""
	}
	return text
}
