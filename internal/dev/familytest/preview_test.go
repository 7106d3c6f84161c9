package familytest

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/stretchr/testify/assert"
)

// previewForetells holds if a preview writes nothing, and each verdict that it is sure of is the run's.
func previewForetells(s sequence) bool {
	before := stamp()
	preview, previewText := s.gosalt("apply", "main", "--test")
	if !assert.Equal(s, before, stamp(), "the preview wrote: %s", s.label) {
		return false
	}
	run, runText := s.gosalt("apply", "main")
	if !assert.Len(s, preview.States, len(run.States), "%s\npreview: %s\nrun: %s", s.label, previewText, runText) {
		return false
	}
	s.counts["refused"] += max(1-len(run.States), 0)
	for i, state := range run.States {
		foretold := preview.States[i]
		if foretold.Status != state.Status && (foretold.Caveat != "" || len(foretold.Warnings) > 0 || foretold.Status == "unknown") {
			s.counts["doubted"]++
			return true // what follows may rest on it
		}
		s.counts[state.Status]++
		if !assert.Equal(s, state.Status, foretold.Status, "%s of %s\npreview: %s\nrun: %s", state.ID, s.label, previewText, runText) {
			return false
		}
	}
	return true
}

// stamp changes whenever anything is written where states write.
func stamp() (lines []string) {
	for _, top := range []string{"/etc", "/home", "/srv", "/opt", "/usr/local", "/var/spool", "/var/cache/debconf", "/var/lib/gosalt", "/var/lib/dpkg/status"} {
		_ = filepath.Walk(top, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				lines = append(lines, fmt.Sprint(path, " ", info.Mode(), info.Size(), info.ModTime().UnixNano()))
			}
			return nil
		})
	}
	mounts, _ := os.ReadFile("/proc/self/mountinfo")
	return slices.Concat(lines, strings.Split(string(mounts), "\n"))
}
