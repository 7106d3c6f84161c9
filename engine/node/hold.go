package node

import (
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/py/pattern"
	"gosalt/internal/source/config"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/grains"
)

const (
	// Highstate is the hold on runs that name no SLS.
	Highstate = "highstate"
	holdGrain = "state_runs_disabled"
)

// holdDirs returns the folders whose file grains may have holds, first the one for new holds. A hold binds
// every way to run on the machine, so a project's own folder, which other nodes share, is not enough.
func (n *Node) holdDirs() []string {
	settings := n.Env.Config
	dirs := []string{settings.Dir, path.Join(string(settings.RootDir), config.SaltDir)}
	if settings.IsProject {
		slices.Reverse(dirs)
	}
	if dir, _ := host.Variable(n.Host().Environ(), "SALT_CONFIG_DIR"); dir != "" {
		dirs = append(dirs, dir)
	}
	for i, dir := range dirs {
		if !path.IsAbs(dir) {
			dirs[i] = path.Join(n.Host().System().WorkDir, dir)
		}
	}
	return slices.Compact(dirs)
}

// holdsIn reads the disk, since a hold may have come while this run waited for the lock.
func (n *Node) holdsIn(dir string) ([]string, error) {
	file, err := host.ParsePath(path.Join(dir, "grains"))
	if err != nil {
		return nil, err
	}
	static, err := modules.ReadMapping(n.Host(), file)
	if err != nil {
		return nil, err
	}
	return holdsOf(static), nil
}

func holdsOf(static *value.Dict) []string {
	if given := static.Field(holdGrain); given != nil && value.Truth(given) {
		return value.Texts(grains.Spread(given))
	}
	return nil
}

// Holds returns the names and globs of what may not run on the node.
func (n *Node) Holds() ([]string, error) {
	all := holdsOf(n.Env.Config.Grains)
	for _, dir := range n.holdDirs() {
		holds, err := n.holdsIn(dir)
		if err != nil {
			return nil, err
		}
		all = append(all, slices.DeleteFunc(holds, func(hold string) bool { return slices.Contains(all, hold) })...)
	}
	return all, nil
}

// Hold keeps later runs from what a name or glob fits.
func (n *Node) Hold(name string) error {
	dir := n.holdDirs()[0]
	holds, err := n.holdsIn(dir)
	if err != nil || slices.Contains(holds, name) {
		return err
	}
	return n.storeHolds(dir, append(holds, name))
}

// Lift ends a Hold.
func (n *Node) Lift(name string) error {
	if slices.Contains(holdsOf(n.Env.Config.Grains), name) {
		return fmt.Errorf("%s is disabled by the setting grains; remove it from %s there", name, holdGrain)
	}
	for _, dir := range n.holdDirs() {
		holds, err := n.holdsIn(dir)
		if i := slices.Index(holds, name); i >= 0 {
			err = n.storeHolds(dir, slices.Delete(holds, i, i+1))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (n *Node) storeHolds(dir string, holds []string) error {
	env := *n.Env
	env.Config = n.Env.Config.ForNode(n.Env.Config.ID)
	env.Config.Dir = dir
	return grains.Store(&env, n.Host(), grains.Change{Name: holdGrain, Value: value.Strings(holds)})
}

// ErrHeld is the kind of the faults of CheckHolds.
var ErrHeld = errors.New("disabled on this node")

// CheckHolds refuses a real run that has a held name, or a held SLS or state function in its job. Call it first
// without a job, since the templates that make one may run commands.
func (n *Node) CheckHolds(job *engine.Job, names ...string) error {
	if !n.Host().RunMode().IsReal() {
		return nil
	}
	return n.held(job, names)
}

// warnOfHolds tells a preview what the real run would meet. One without root may not get to know.
func (n *Node) warnOfHolds(job *engine.Job, names []string) {
	if n.Host().RunMode() != host.Preview || n.Image() != nil {
		return
	}
	for _, fault := range diag.Split(n.held(job, names)) {
		if errors.Is(fault, ErrHeld) {
			n.Warnings = append(n.Warnings, fault.Note("until then, only a dry run is allowed"))
		}
	}
}

func (n *Node) held(job *engine.Job, names []string) error {
	if n.Env.Fleet != nil {
		return nil // an orchestration is about other nodes
	}
	holds, err := n.Holds()
	if err != nil {
		return fmt.Errorf("cannot tell whether states are disabled on this node: %w", err)
	}
	if len(holds) > 0 && job != nil {
		names = slices.Clone(names)
		for _, chunk := range job.Chunks() {
			names = append(names, chunk.SLS, chunk.FullFunction())
		}
	}
	var faults diag.List
	for _, hold := range holds {
		fits := func(name string) bool { return name != "" && pattern.Glob(plainSLS(hold), plainSLS(name)) }
		if i := slices.IndexFunc(names, fits); i >= 0 {
			faults.Add(heldFault(names[i], hold))
		}
	}
	return faults.Err()
}

// plainSLS gives a/b, a.b and a.b.init one spelling.
func plainSLS(name string) string {
	return strings.TrimSuffix(strings.ReplaceAll(name, "/", "."), ".init")
}

func heldFault(name, hold string) *diag.Error {
	fault := diag.Errorf(diag.Pos{}, "%s is %w", name, ErrHeld)
	if name != hold {
		hold = "'" + hold + "'"
		fault = diag.Errorf(diag.Pos{}, "%s is %w, by %s", name, ErrHeld, hold)
	}
	return fault.Note("to re-enable, run gosalt call state.enable " + hold + " on the node, or with --on from a controller")
}
