// Package fleet runs states and functions on many nodes, over OpenSSH. The controller keeps the model and
// the keys; each node gets its own pillar, and asks for the files and the mine that it needs.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"sync"
	"time"

	"gosalt/engine/project"

	"gosalt/internal/command/fleet/ssh"
	"gosalt/internal/command/fleet/tree"
	"gosalt/internal/diag"
	"gosalt/internal/source/fileroots"
)

// The defaults of Options.
const (
	DefaultParallel     = 20
	DefaultSilenceLimit = 30 * time.Second
)

// Options say how nodes are reached.
type Options struct {
	// SSHConfig is ssh's -F.
	SSHConfig string
	// Parallel bounds the nodes at work, and likewise those that are asked for their grains or mine.
	Parallel int
	// SilenceLimit is how long a node or the controller may give no sign of life.
	SilenceLimit time.Duration
	// TimeLimit bounds the work on one node. Zero means no limit.
	TimeLimit time.Duration
	// LogLevel is the least that nodes report.
	LogLevel slog.Level
}

// Fleet is the nodes of a project, for one command.
type Fleet struct {
	project *project.Project
	options Options
	client  *ssh.Client
	offer   func() (*tree.Offer, error)
	// named are the nodes of a project without a model, which only the target knows.
	named []string

	// inquiring has a slot for each inquiry that is connected. Runs wait for inquiries, so they have slots of their own.
	inquiring chan struct{}
	// The inquiries and services by node, and the matches by question, hold until a stage ends.
	inquiries, services, matches sync.Map
}

// New connects to nothing yet.
func New(project *project.Project, options Options) *Fleet {
	options.Parallel, options.SilenceLimit = cmp.Or(options.Parallel, DefaultParallel), cmp.Or(options.SilenceLimit, DefaultSilenceLimit)
	f := &Fleet{
		project: project, options: options, client: ssh.NewClient(options.SSHConfig, options.SilenceLimit),
		inquiring: make(chan struct{}, options.Parallel),
	}
	f.offer = sync.OnceValues(func() (*tree.Offer, error) {
		sources := tree.Sources{Roots: project.Files.All(), Withheld: project.PrivatePaths()}
		for _, dir := range project.ModuleDirs() {
			sources.ModuleDirs = append(sources.ModuleDirs, fileroots.Root{Fs: project.Fs, Dir: dir})
		}
		return tree.NewOffer(sources)
	})
	return f
}

// ErrTimeLimit is the fault of a node that took too long.
var ErrTimeLimit = errors.New("the time limit has passed")

func (f *Fleet) withTimeLimit(ctx context.Context) (context.Context, context.CancelFunc) {
	if f.options.TimeLimit == 0 {
		return context.WithCancel(ctx)
	}
	return context.WithTimeoutCause(ctx, f.options.TimeLimit, fmt.Errorf("%w (%s)", ErrTimeLimit, f.options.TimeLimit))
}

// blame starts each fault with the node that it concerns.
func blame(name string, err error) error {
	return diag.Each(err, func(fault *diag.Error) { fault.Cause = nodeError{name, fault.Cause} })
}

type nodeError struct {
	name  string
	cause error
}

func (e nodeError) Error() string { return Label(e.name) + ": " + e.cause.Error() }
func (e nodeError) Unwrap() error { return e.cause }
