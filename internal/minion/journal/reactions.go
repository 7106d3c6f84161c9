package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/host"
)

// maxOwed bounds the debts of states that never run again. Past it, the oldest are dropped.
const maxOwed = 50_000

// Reaction is the hashed key of a state that has to react to a change. Each debt is a file of that name,
// so recording one costs the same however many there are.
type Reaction string

// Reactor is a state's watch and onchanges or, when Listening, its listen.
type Reactor struct {
	SLS, Module, ID, Name string
	Listening             bool
}

// Key names the reactor's debt.
func (r Reactor) Key() Reaction {
	return Reaction(hashedKey(r.Module, r.ID, r.Name, strconv.FormatBool(r.Listening), r.SLS))
}

// KeyWithoutSLS is the key that the first release gave a debt.
func (r Reactor) KeyWithoutSLS() Reaction {
	return Reaction(hashedKey(r.Module, r.ID, r.Name, strconv.FormatBool(r.Listening)))
}

type debt struct {
	Since time.Time `json:"since"`
	// Boot is the machine's boot ID while the reaction is under way.
	Boot string `json:"boot,omitempty"`
}

// Adopt gives a debt under KeyWithoutSLS to the reactor, unless the history shows that it is another SLS's.
func (j *Journal) Adopt(h host.Host, reactor Reactor) (bool, error) {
	entries, _ := j.History(h, maxRuns) // without the history, the first state that fits has it
	if source := lastFailure(entries, reactor); source != "" && !isSourceOf(source, reactor.SLS) {
		return false, nil
	}
	if err := errors.Join(j.Owe(h, reactor.Key()), h.Flush()); err != nil {
		return false, err
	}
	return true, j.Settle(h, reactor.KeyWithoutSLS())
}

// lastFailure returns where the state stood that last failed under the reactor's ID, or "".
func lastFailure(entries []Entry, reactor Reactor) string {
	for _, entry := range slices.Backward(entries) {
		for _, state := range entry.States {
			if state.Failed && strings.TrimPrefix(state.ID, "listener_") == reactor.ID && strings.HasPrefix(state.Function, reactor.Module+".") {
				return state.Source
			}
		}
	}
	return ""
}

// isSourceOf holds for the file of the SLS, and for a template, which any SLS may have imported.
func isSourceOf(source, sls string) bool {
	file, _, isSLS := strings.Cut("/"+source, ".sls:")
	return !isSLS || strings.HasSuffix(strings.TrimSuffix(file, "/init"), "/"+strings.ReplaceAll(sls, ".", "/"))
}

func bootID(view host.FileView) string {
	id, _ := host.ReadFile(view, "/proc/sys/kernel/random/boot_id") // without one, no shutdown is noticed
	return strings.TrimSpace(string(id))
}

// Reacting records that a reaction is under way. Owe takes that back.
func (j *Journal) Reacting(h host.Host, reaction Reaction) error {
	return unlessFull(j.debt(reaction).save(h, debt{Since: time.Now().UTC().Truncate(time.Second), Boot: bootID(h)}))
}

// CutOffByShutdown reports whether a reaction began before the machine last started, and never ended.
func (j *Journal) CutOffByShutdown(view host.FileView, reaction Reaction) bool {
	owed, err := j.debt(reaction).load(view)
	return err == nil && owed.Boot != "" && owed.Boot != bootID(view)
}

func (j *Journal) debt(reaction Reaction) document[debt] {
	return document[debt]{path: j.owedDir().Join(string(reaction) + ".json")}
}

func (j *Journal) owedDir() host.Path { return j.dir.Join("owed") }

// Owed returns the reactions that are owed.
func (j *Journal) Owed(view host.FileView) ([]Reaction, error) {
	files, err := view.ReadDir(j.owedDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot read the journal: %w", err)
	}
	slices.SortStableFunc(files, func(a, b host.Info) int { return b.ModTime.Compare(a.ModTime) })
	var owed []Reaction
	for _, file := range files {
		if key, ok := strings.CutSuffix(file.Name, ".json"); ok {
			owed = append(owed, Reaction(key))
		}
	}
	j.surplus = owed[min(len(owed), maxOwed):]
	return owed, nil
}

// Owe records a debt.
func (j *Journal) Owe(h host.Host, reaction Reaction) error {
	for ; len(j.surplus) > 0; j.surplus = j.surplus[1:] {
		if err := j.Settle(h, j.surplus[0]); err != nil {
			return err
		}
	}
	if err := MakeDir(h, j.dir); err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return unlessFull(j.debt(reaction).save(h, debt{Since: time.Now().UTC().Truncate(time.Second)}))
}

// Settle ends a debt.
func (j *Journal) Settle(h host.Host, reaction Reaction) error {
	if err := h.Remove(j.debt(reaction).path); err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}
