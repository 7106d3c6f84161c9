package agent

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/afero"
)

// keptPrograms lets controllers of a few versions take turns without sending gosalt each time.
const keptPrograms = 3

// removeOldPrograms keeps the newest builds of gosalt. What it cannot remove only takes room.
func removeOldPrograms(dir string) {
	builds, _ := afero.ReadDir(afero.NewOsFs(), dir)
	slices.SortFunc(builds, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, build := range builds[min(len(builds), keptPrograms):] {
		_ = os.RemoveAll(filepath.Join(dir, build.Name()))
	}
}
