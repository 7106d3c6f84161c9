package gem

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
)

// Requirement is conditions on a version, with commas between them. An empty one allows any.
type Requirement string

func condition() *regexp.Regexp { return regexp.MustCompile(`^ *(~>|[<>!]=|[<>=])? *(\d[\w.-]*) *$`) }

func (r *Requirement) DecodeArg(given value.Value) error {
	if given == value.Str("") || given == value.Bool(false) {
		return nil
	}
	text := value.Text(given)
	for part := range strings.SplitSeq(text, ",") {
		if !condition().MatchString(part) {
			return args.Mismatch("a version, or conditions such as ~> 2.1", given)
		}
	}
	*r = Requirement(text)
	return nil
}

// Allows follows Gem::Requirement.
func (r Requirement) Allows(version string) bool {
	for part := range strings.SplitSeq(string(r), ",") {
		found := condition().FindStringSubmatch(part)
		if found != nil && !meets(segments(version), found[1], segments(found[2])) {
			return false
		}
	}
	return true
}

// Lowest is the version that a simulation installs. It is empty if the conditions name none that they allow.
func (r Requirement) Lowest() string {
	first, _, _ := strings.Cut(string(r), ",")
	if found := condition().FindStringSubmatch(first); found != nil && r.Allows(found[2]) {
		return found[2]
	}
	return ""
}

func meets(version []string, operator string, bound []string) bool {
	order := compare(version, bound)
	switch operator {
	case "!=":
		return order != 0
	case "~>":
		numbers := release(bound)
		fixed := numbers[:max(1, len(numbers)-1)]
		return order >= 0 && compare(version[:min(len(version), len(fixed))], fixed) == 0
	}
	return strings.Contains(cmp.Or(operator, "="), [3]string{"<", "=", ">"}[order+1])
}

func segments(version string) []string {
	return regexp.MustCompile(`\d+|[a-zA-Z]+`).FindAllString(strings.ReplaceAll(version, "-", ".pre."), -1)
}

func isWord(segment string) bool { return segment[0] > '9' }

// release is the numbers before the first word.
func release(version []string) []string {
	if at := slices.IndexFunc(version, isWord); at >= 0 {
		return version[:at]
	}
	return version
}

// compare takes a missing segment for 0, and puts a word, which marks a prerelease, before any number.
func compare(a, b []string) int {
	numbersOfA := release(a)
	numbersOfB := release(b)
	return cmp.Or(compareSegments(numbersOfA, numbersOfB), compareSegments(a[len(numbersOfA):], b[len(numbersOfB):]))
}

func compareSegments(a, b []string) int {
	key := func(segments []string, at int) string {
		if at >= len(segments) {
			return "1" + strings.Repeat("0", longestNumber)
		}
		if isWord(segments[at]) {
			return "0" + segments[at]
		}
		return "1" + strings.Repeat("0", max(0, longestNumber-len(segments[at]))) + segments[at]
	}
	for at := range max(len(a), len(b)) {
		if order := strings.Compare(key(a, at), key(b, at)); order != 0 {
			return order
		}
	}
	return 0
}

const longestNumber = 20
