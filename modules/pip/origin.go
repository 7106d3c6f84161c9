package pip

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/host"
)

// Meets is MetBy, with what only a package's metadata tells: its revision, and the packages of its extras.
func (i Installation) Meets(view host.FileView, r Requirement, installed Installed) bool {
	if !r.MetBy(installed) {
		return false
	}
	if i.keepsOld() {
		return true
	}
	return !r.isAtOtherRevision(view, installed) && (i.NoDeps || !r.lacksExtras(view, installed, nil))
}

// isAtOtherRevision is false unless pip has noted that the package came from a repository, as PEP 610 has it.
func (r Requirement) isAtOtherRevision(view host.FileView, installed Installed) bool {
	address := regexp.MustCompile(`^(?:git|hg|svn|bzr)\+\w+://[^/]*/[^@#]*(?:@([^#]*))?#egg=`).FindStringSubmatch(string(r))
	name, _ := r.Parts()
	have, _ := installed.Find(name)
	// Only pip fills in a variable.
	if address == nil || have.metadata == "" || strings.Contains(address[1], "${") {
		return false
	}
	var origin struct {
		Repository *struct {
			Revision string `json:"requested_revision"`
		} `json:"vcs_info"`
	}
	data, _ := host.ReadFile(view, have.metadata.Dir().Join("direct_url.json"))
	return json.Unmarshal(data, &origin) == nil && origin.Repository != nil && origin.Repository.Revision != address[1]
}

// lacksExtras passes over a package that has a further marker, which only pip can judge. An extra may name others,
// so seen holds the requirements that have led here.
func (r Requirement) lacksExtras(view host.FileView, installed Installed, seen Requirements) bool {
	_, extras, hasExtras := strings.Cut(string(r), "[")
	name, _ := r.Parts()
	have, _ := installed.Find(name)
	if !hasExtras || have.metadata == "" || slices.Contains(seen, r) {
		return false
	}
	extras, _, _ = strings.Cut(normalName(strings.ReplaceAll(extras, " ", "")), "]")
	data, _ := host.ReadFile(view, have.metadata)
	entry := regexp.MustCompile(`(?m)^Requires-Dist: *(([\w.-]+)(?:\[.*?\])?)[^;\n]*; *extra *== *["']([\w.-]+)["']\r?$`)
	for _, found := range entry.FindAllStringSubmatch(string(data), -1) {
		if !slices.Contains(strings.Split(extras, ","), normalName(found[3])) {
			continue
		}
		_, isInstalled := installed.Find(found[2])
		if !isInstalled || Requirement(found[1]).lacksExtras(view, installed, append(seen, r)) {
			return true
		}
	}
	return false
}
