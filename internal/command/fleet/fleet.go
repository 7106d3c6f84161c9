// Package fleet runs states and functions on many nodes, over OpenSSH. The controller keeps the model and
// the keys; each node gets its own pillar, and asks for the files and the mine that it needs.
package fleet

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"

	"gosalt/engine/project"

	"gosalt/internal/command/fleet/ssh"
	"gosalt/internal/command/fleet/tree"
	"gosalt/internal/diag"
	"gosalt/internal/minion/journal"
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
	// SkipUnreachable goes on without a node that is down, on what it last said.
	SkipUnreachable bool
	// AllowRollback applies a checkout that lacks a node's commit.
	AllowRollback bool
	// SudoPassword is called at most once, when the first node's sudo asks.
	SudoPassword func() (string, error)
}

// Fleet is the nodes of a project, for one command.
type Fleet struct {
	*controller
	// named are the nodes of a project without a model, which only the target knows.
	named []string
	// The inquiries and services by node, and the matches by question, hold until a stage ends.
	inquiries, services, matches sync.Map
	// down has the fault of each node that is being skipped, and recalled what has stood in for it.
	down, recalled sync.Map
}

// controller is what the steps of an orchestration share.
type controller struct {
	project *project.Project
	options Options
	client  *ssh.Client
	offer   func() (*tree.Offer, error)
	stamp   func() journal.Stamp
	// inquiring has a slot for each inquiry that is connected. Runs wait for inquiries, so they have slots of their own.
	inquiring chan struct{}
	// standings has how each commit of a node stands to the checkout.
	standings sync.Map
}

// New connects to nothing yet.
func New(project *project.Project, options Options) *Fleet {
	options.Parallel = cmp.Or(options.Parallel, DefaultParallel)
	options.SilenceLimit = cmp.Or(options.SilenceLimit, DefaultSilenceLimit)
	c := &controller{project: project, options: options, inquiring: make(chan struct{}, options.Parallel)}
	c.client = ssh.NewClient(options.SSHConfig, options.SilenceLimit, options.SudoPassword)
	c.offer = sync.OnceValues(func() (*tree.Offer, error) {
		sources := tree.Sources{Roots: project.Files.All(), Withheld: project.PrivatePaths()}
		for _, dir := range project.ModuleDirs() {
			sources.ModuleDirs = append(sources.ModuleDirs, fileroots.Root{Fs: project.Fs, Dir: dir})
		}
		return tree.NewOffer(sources)
	})
	c.stamp = sync.OnceValue(func() journal.Stamp {
		from, _ := os.Hostname()
		return journal.Stamp{User: journal.Person(), From: from, Revision: project.Revision(context.Background())}
	})
	go c.stamp()
	return &Fleet{controller: c}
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
