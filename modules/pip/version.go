package pip

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// version is a version as PEP 440 defines it. Its numbers are chosen so that they compare in order.
type version struct {
	epoch   int
	release []int
	// phase is 0, 1 or 2 for a, b and rc.
	phase, pre, post, dev int
	local                 string
}

const (
	lowest  = -1
	highest = math.MaxInt
)

var versionPattern = sync.OnceValue(func() *regexp.Regexp {
	const n = `\d{1,18}`
	return regexp.MustCompile(`^v?(?:(` + n + `)!)?(` + n + `(?:\.` + n + `)*)` +
		`(?:[-_.]?(alpha|a|beta|b|preview|pre|c|rc)[-_.]?(` + n + `)?)?` +
		`(-(` + n + `)|[-_.]?(?:post|rev|r)[-_.]?(` + n + `)?)?` +
		`([-_.]?dev[-_.]?(` + n + `)?)?(?:\+([a-z0-9._-]+))?$`)
})

func parseVersion(text string) (version, bool) {
	match := versionPattern().FindStringSubmatch(strings.ToLower(text))
	if match == nil {
		return version{}, false
	}
	number := func(digits string) int {
		n, _ := strconv.Atoi(digits) // none means 0
		return n
	}
	v := version{epoch: number(match[1]), phase: highest, pre: number(match[4]), post: lowest, dev: highest, local: match[10]}
	for digits := range strings.SplitSeq(match[2], ".") {
		v.release = append(v.release, number(digits))
	}
	if match[5] != "" {
		v.post = number(match[6] + match[7])
	}
	if match[8] != "" {
		v.dev = number(match[9])
	}
	switch phase := match[3]; {
	case phase != "":
		v.phase = min(int(phase[0]-'a'), 2)
	case v.post == lowest && v.dev != highest:
		v.phase = lowest
	}
	return v, true
}

func (v version) padded(size int) []int {
	release := make([]int, size)
	copy(release, v.release)
	return release
}

func (v version) compareRelease(other version) int {
	size := max(len(v.release), len(other.release))
	return cmp.Or(cmp.Compare(v.epoch, other.epoch), slices.Compare(v.padded(size), other.padded(size)))
}

// compare leaves the local part out.
func (v version) compare(other version) int {
	return cmp.Or(v.compareRelease(other), cmp.Compare(v.phase, other.phase), cmp.Compare(v.pre, other.pre),
		cmp.Compare(v.post, other.post), cmp.Compare(v.dev, other.dev))
}

func (v version) hasPrefix(other version, size int) bool {
	return v.epoch == other.epoch && slices.Equal(v.padded(size), other.release[:size])
}

func (v version) isEarly() bool { return v.phase != highest || v.dev != highest }

// satisfies reports whether a version meets one clause, such as >=1.2. It says no to what it cannot read,
// which leaves the decision to pip.
func satisfies(installed, clause string) bool {
	operand := strings.TrimLeft(clause, "<>=!~")
	operator := clause[:len(clause)-len(operand)]
	if operator == "===" {
		return strings.EqualFold(installed, operand)
	}
	operand, wildcard := strings.CutSuffix(operand, ".*")
	have, okHave := parseVersion(installed)
	want, okWant := parseVersion(operand)
	if !okHave || !okWant || wildcard && operator != "==" && operator != "!=" {
		return false
	}
	order, sameRelease := have.compare(want), have.compareRelease(want) == 0
	equal := order == 0 && (want.local == "" || want.local == have.local)
	if wildcard {
		equal = have.hasPrefix(want, len(want.release))
	}
	switch operator {
	case "==":
		return equal
	case "!=":
		return !equal
	case "~=":
		return len(want.release) > 1 && order >= 0 && have.hasPrefix(want, len(want.release)-1)
	case "<=":
		return order <= 0
	case ">=":
		return order >= 0
	case "<":
		return order < 0 && (!sameRelease || want.isEarly() || !have.isEarly())
	case ">":
		return order > 0 && (!sameRelease || have.local == "" && (want.post != lowest || have.post == lowest))
	}
	return false
}

// contradict reports whether no version meets all clauses. It judges only those about plain releases, where
// one that does is found at a bound, just above it, or past all that start with it.
func contradict(clauses []string) bool {
	candidates := []string{"0"}
	for _, clause := range clauses {
		bound := strings.TrimSuffix(strings.TrimLeft(clause, "<>=!~"), ".*")
		parsed, ok := parseVersion(bound)
		if !ok || strings.Trim(bound, "0123456789.") != "" {
			return false
		}
		stem := bound[:strings.LastIndex(bound, ".")+1]
		next := stem + strconv.Itoa(parsed.release[len(parsed.release)-1]+1)
		candidates = append(candidates, bound, bound+".0.0.0.0.1", next)
	}
	return !slices.ContainsFunc(candidates, func(candidate string) bool {
		return !slices.ContainsFunc(clauses, func(clause string) bool { return !satisfies(candidate, clause) })
	})
}
