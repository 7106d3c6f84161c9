package salt

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/minion/master"
	"gosalt/internal/value"
	"gosalt/modules/runner"
	"gosalt/states"
)

type WaitForEvent struct {
	Tag     string        `salt:"name,required" doc:"salt/minion/*/start. There is no bus for any other event."`
	Nodes   []string      `salt:"id_list,required" doc:"The nodes. Each must answer from another boot than that of its last step."`
	Timeout time.Duration `salt:"timeout" default:"300" doc:"How many seconds to wait."`

	_ args.Inert `salt:"event_id|node"`
}

func (w WaitForEvent) Validate() error {
	if w.Tag != "minion_start" && (!strings.HasPrefix(w.Tag, "salt/minion/") || !strings.HasSuffix(w.Tag, "/start")) {
		return fmt.Errorf("any event but salt/minion/*/start is %w", args.ErrUnsupported)
	}
	return nil
}

func (WaitForEvent) Check(env *minion.Env) error {
	if env.Fleet == nil {
		return master.ErrNoFleet
	}
	return nil
}

func (w WaitForEvent) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	known, err := env.Fleet.Select(ctx, master.Target{Words: w.Nodes, Kind: "list"})
	if err != nil {
		return states.Plan{}, err
	}
	for _, name := range w.Nodes {
		if !slices.Contains(known, name) {
			return states.Plan{}, fmt.Errorf("%w: there is no node %s", ErrNoNodes, name)
		}
	}
	preview := states.Report{Comment: "Orchestration would wait for " + strings.Join(known, ", ") + " to start"}
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		if h.RunMode().IsPreview() {
			return states.Report{}, nil
		}
		if err := w.await(ctx, env.Fleet, h); err != nil {
			return states.Report{}, err
		}
		changes := value.NewDict().With("minions_seen", value.Strings(w.Nodes))
		return states.Report{Comment: "All nodes have started.", Changes: changes}, nil
	}}, nil
}

func (w WaitForEvent) await(ctx context.Context, fleet master.Fleet, h host.Host) error {
	limited, cancel := context.WithTimeout(ctx, w.Timeout)
	defer cancel()
	faults := make([]error, len(w.Nodes))
	runner.Meanwhile(ctx, h, func() {
		var waiting sync.WaitGroup
		for i, name := range w.Nodes {
			waiting.Go(func() {
				if err := fleet.AwaitBoot(limited, name); err != nil {
					faults[i] = fmt.Errorf("%s has not started again within %s: %w", name, w.Timeout, err)
				}
			})
		}
		waiting.Wait()
	})
	return errors.Join(faults...)
}
