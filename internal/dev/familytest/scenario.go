package familytest

import (
	"path"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/spf13/afero"
	"github.com/stretchr/testify/require"

	"gosalt/engine/project"
	"gosalt/internal/dev/nodetest"
	"gosalt/internal/host"
)

// scenario is one txtar file.
type scenario struct {
	file string
	// real is false for a scenario that no test node can run.
	real     bool
	system   string
	packages []string
	// watched are the paths that the programs write and the family reads.
	watched []host.Path
	// varying matches what differs between two runs of one command, such as a temporary name.
	varying []*regexp.Regexp
	setup   string
	// given are files of the machine, and sources those of the project.
	given, sources map[string]string
	steps          []step
	// states are those of a RandomFile, and look prints all that they change besides files.
	states []string
	look   string
}

// step is an SLS with the verdicts that it must give, or calls of execution functions.
type step struct {
	name        string
	want, calls string
}

func readScenario(t *testing.T, file string) *scenario {
	archive, err := txtar.ParseFile(file)
	require.NoError(t, err)
	s := &scenario{file: file, real: true, system: "debian", given: map[string]string{}, sources: map[string]string{}}
	for line := range strings.Lines(string(archive.Comment)) {
		s.readDirective(t, strings.Fields(line))
	}
	for _, member := range archive.Files {
		s.readSection(t, member.Name, string(member.Data))
	}
	return s
}

func (s *scenario) readDirective(t *testing.T, words []string) {
	if len(words) == 0 || strings.HasPrefix(words[0], "#") {
		return
	}
	switch words[0] {
	case "packages":
		s.packages = append(s.packages, words[1:]...)
	case "watch":
		for _, word := range words[1:] {
			s.watched = append(s.watched, host.Path(word))
		}
	case "varying":
		s.varying = append(s.varying, regexp.MustCompile(words[1]))
	case "in-memory":
		s.real = false
		s.system = append(words, s.system)[1]
	default:
		t.Fatalf("%s: unknown directive %s", s.file, words[0])
	}
}

func (s *scenario) readSection(t *testing.T, name, text string) {
	stem := strings.TrimSuffix(name, path.Ext(name))
	switch {
	case name == "setup.sh":
		s.setup = text
	case name == "look.sh":
		s.look = text
	case name == "states":
		s.states = strings.Split(strings.TrimSpace(text), "\n")
	case path.IsAbs(name):
		s.given[name] = text
	case strings.Contains(name, "/") || name == "gosalt.yml":
		s.sources[name] = text
	case path.Ext(name) == ".sls":
		s.sources["formulas/"+name] = text
	case path.Ext(name) == ".want":
		s.steps = append(s.steps, step{name: stem, want: text})
	case path.Ext(name) == ".calls":
		s.steps = append(s.steps, step{name: name, calls: text})
	default:
		t.Fatalf("%s: unknown section %s", s.file, name)
	}
}

func (s *scenario) prepare(node *nodetest.Node) {
	if len(s.packages) > 0 {
		node.Shell("apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends " + strings.Join(s.packages, " "))
	}
	node.Shell("set -e\n" + s.setup)
}

// give writes the scenario's files to a machine. One that starts with #! is a program.
func (s *scenario) give(h host.Host) error {
	for name, text := range s.given {
		file := file{Text: text, Mode: 0o644}
		if strings.HasPrefix(text, "#!") {
			file.Mode = 0o755
		}
		if err := file.put(h, host.Path(name)); err != nil {
			return err
		}
	}
	return nil
}

func (s *scenario) open(t *testing.T) *project.Project {
	fsys := afero.NewMemMapFs()
	require.NoError(t, afero.WriteFile(fsys, "gosalt.yml", nil, 0o644))
	for name, text := range s.sources {
		require.NoError(t, afero.WriteFile(fsys, name, []byte(text), 0o644))
	}
	opened, err := project.Open(project.Layout{Fs: fsys, Dir: "."})
	require.NoError(t, err)
	opened.Config.CallFlags = []string{} // no scheduled job runs during a scenario
	return opened
}
