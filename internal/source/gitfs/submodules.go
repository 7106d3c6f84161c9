package gitfs

import (
	"os"
	"path/filepath"
	"strings"
)

// EmptySubmodules returns the folders that dir's .gitmodules lists and that hold nothing. It reads the file as
// git writes it, since the commands that ask promise to start no process.
func EmptySubmodules(dir string) (empty []string) {
	settings, _ := os.ReadFile(filepath.Join(dir, ".gitmodules"))
	for line := range strings.Lines(string(settings)) {
		if name, ok := strings.CutPrefix(strings.TrimSpace(line), "path = "); ok {
			folder := filepath.Join(dir, name)
			if members, err := os.ReadDir(folder); err == nil && len(members) == 0 {
				empty = append(empty, folder)
			}
		}
	}
	return empty
}
