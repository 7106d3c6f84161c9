package familytest

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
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
	maxFaults = flag.Int("faults", 5, "how many of them may fail before the rest are skipped")
	firstSeed = flag.Int("seed", 0, "the seed of the first")
	only      = flag.String("families", "*", "the directories of states to draw from, as globs joined by commas")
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

// TestRandomSequences applies random sequences of the states of all families, one after another on one test node.
func TestRandomSequences(t *testing.T) {
	var families []*scenario
	for _, file := range randomFiles(t) {
		families = append(families, readScenario(t, file))
	}
	var node *nodetest.Node
	if !nodetest.Inside() {
		joint := &scenario{}
		for _, family := range families {
			joint.packages = append(joint.packages, family.packages...)
			joint.setup += "(\n:\n" + family.setup + ")\n"
		}
		node = nodetest.Boot(t, joint.packages...)
		joint.prepare(node)
	}
	for name, holds := range map[string]property{"Preview": previewForetells, "Prune": pruneIsTakenBack, "Undo": undoRestores} {
		t.Run(name, func(t *testing.T) {
			if node == nil {
				trySequences(t, families, holds)
				return
			}
			flags := []string{fmt.Sprint("-sequences=", *sequences), fmt.Sprint("-seed=", *firstSeed), fmt.Sprint("-faults=", *maxFaults), "-families=" + *only}
			t.Log(node.For(t).RunTest("^"+strings.Replace(t.Name(), "/", "$/^", 1)+"$", randomFiles(t), flags...))
		})
	}
}

// sequence is the SLS main of the project in dir.
type sequence struct {
	*testing.T
	dir, label string
	families   []*scenario
	random     *rand.Rand
	counts     map[string]int
}

type property func(sequence) (holds bool)

func trySequences(t *testing.T, families []*scenario, holds property) {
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
	for seed := *firstSeed; seed < *firstSeed+*sequences && faults < *maxFaults; seed++ {
		random := rand.New(rand.NewPCG(uint64(seed), 0))
		// Two families, so that their states meet.
		pair := []*scenario{families[random.IntN(len(families))], families[random.IntN(len(families))]}
		var sls string
		for i := range 1 + random.IntN(5) {
			sls += fmt.Sprintf("s%d: {%s}\n", i, pair[random.IntN(2)].draw(random))
		}
		write("formulas/main.sls", sls)
		if !holds(sequence{t, dir, fmt.Sprintf("seed %d\n%s", seed, sls), pair, random, counts}) {
			faults++
		}
	}
	for _, name := range slices.Sorted(maps.Keys(counts)) {
		t.Log(counts[name], name)
	}
}

type verdicts struct {
	States []struct {
		ID, Caveat, Function, Comment string
		Warnings                      []string
		Status                        string `json:"result"`
	}
}

func (s sequence) command(words ...string) *exec.Cmd {
	return exec.Command("gosalt", append(words, "-C", s.dir, "--output", "json")...)
}

func (s sequence) gosalt(words ...string) (parsed verdicts, text string) {
	output, _ := s.command(words...).Output()
	require.NoError(s, json.Unmarshal(output, &parsed), "%s", output)
	return parsed, string(output)
}
