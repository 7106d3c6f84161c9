package familytest

import (
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"gosalt/internal/dev/nodetest"
	"gosalt/internal/host/linux"
	"gosalt/states/all"
)

var (
	sequences = flag.Int("sequences", 100, "how many random sequences to try")
	firstSeed = flag.Int("seed", 0, "the seed of the first")
	only      = flag.String("families", "*", "the folders of states to draw from, as globs joined by commas")
)

func randomFiles(t *testing.T) (found []string) {
	for glob := range strings.SplitSeq(*only, ",") {
		matches, err := filepath.Glob("../../../states/" + glob + "/testdata/" + RandomFile)
		require.NoError(t, err)
		found = append(found, matches...)
	}
	require.NotEmpty(t, found)
	return found
}

func TestEveryFamilyIsTested(t *testing.T) {
	folders, err := filepath.Glob("../../../states/*/testdata")
	require.NoError(t, err)
	// A choice may stand in a module's name, so only drawing shows them all.
	drawn := map[string]bool{}
	random := rand.New(rand.NewPCG(0, 0))
	for _, folder := range folders {
		family := readScenario(t, folder+"/"+RandomFile)
		for range 100 * len(family.states) {
			module, _, _ := strings.Cut(family.draw(random), ".")
			drawn[module] = true
		}
	}
	for _, definition := range all.States() {
		module, _, _ := strings.Cut(definition.Name, ".")
		if module == "salt" {
			continue // only an orchestration runs these
		}
		assert.True(t, drawn[module], "no %s draws from %s", RandomFile, module)
	}
}

// TestPreviewForetellsEveryFamily applies random sequences of the states of all families, one after another
// on one test node. A preview must write nothing, and each verdict that it is sure of must be the run's.
func TestPreviewForetellsEveryFamily(t *testing.T) {
	var families []*scenario
	for _, file := range randomFiles(t) {
		families = append(families, readScenario(t, file))
	}
	if nodetest.Inside() {
		trySequences(t, families)
		return
	}
	joint := &scenario{}
	for _, family := range families {
		joint.packages = append(joint.packages, family.packages...)
		joint.setup += "(\n:\n" + family.setup + ")\n"
	}
	node := nodetest.Boot(t, joint.packages...)
	joint.prepare(node)
	flags := []string{fmt.Sprint("-sequences=", *sequences), fmt.Sprint("-seed=", *firstSeed), "-families=" + *only}
	t.Log(node.RunTest("^"+t.Name()+"$", randomFiles(t), flags...))
}

func trySequences(t *testing.T, families []*scenario) {
	dir := t.TempDir()
	write := func(name, text string) {
		require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	write("gosalt.yml", "")
	for _, family := range families {
		require.NoError(t, family.give(linux.New(linux.Options{})))
		for name, text := range family.sources {
			write(name, text)
		}
	}
	counts, faults := map[string]int{}, 0
	for seed := *firstSeed; seed < *firstSeed+*sequences && faults < 5; seed++ {
		sls := drawSequence(rand.New(rand.NewPCG(uint64(seed), 0)), families)
		write("formulas/main.sls", sls)
		if !trySequence(t, dir, fmt.Sprintf("seed %d\n%s", seed, sls), counts) {
			faults++
		}
	}
	t.Log("verdicts:", counts)
}

// drawSequence keeps to two families, so that its states meet.
func drawSequence(random *rand.Rand, families []*scenario) (sls string) {
	pair := []*scenario{families[random.IntN(len(families))], families[random.IntN(len(families))]}
	for i := range 1 + random.IntN(5) {
		sls += fmt.Sprintf("s%d: {%s}\n", i, pair[random.IntN(2)].draw(random))
	}
	return sls
}

type verdicts struct {
	States []struct {
		ID, Caveat string
		Warnings   []string
		Status     string `json:"result"`
	}
}

func apply(t *testing.T, dir string, flags ...string) (parsed verdicts, text string) {
	output, _ := exec.Command("gosalt", append([]string{"apply", "main", "-C", dir, "--output", "json"}, flags...)...).Output()
	require.NoError(t, json.Unmarshal(output, &parsed), "%s", output)
	return parsed, string(output)
}

func trySequence(t *testing.T, dir, label string, counts map[string]int) bool {
	before := stamp()
	preview, previewText := apply(t, dir, "--test")
	if !assert.Equal(t, before, stamp(), "the preview wrote: %s", label) {
		return false
	}
	run, runText := apply(t, dir)
	if !assert.Len(t, preview.States, len(run.States), "%s\npreview: %s\nrun: %s", label, previewText, runText) {
		return false
	}
	counts["refused"] += max(1-len(run.States), 0)
	for i, state := range run.States {
		foretold := preview.States[i]
		if foretold.Status != state.Status && (foretold.Caveat != "" || len(foretold.Warnings) > 0 || foretold.Status == "unknown") {
			counts["doubted"]++
			return true // what follows may rest on it
		}
		counts[state.Status]++
		if !assert.Equal(t, state.Status, foretold.Status, "%s of %s\npreview: %s\nrun: %s", state.ID, label, previewText, runText) {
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
