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

// NewReaction returns the key of a state's watch and onchanges or, when listening, of its listen.
func NewReaction(module, id, name string, listening bool) Reaction {
	return Reaction(hashedKey(module, id, name, strconv.FormatBool(listening)))
}

type debt struct {
	Since time.Time `json:"since"`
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
	return j.debt(reaction).save(h, debt{Since: time.Now().UTC().Truncate(time.Second)})
}

// Settle ends a debt.
func (j *Journal) Settle(h host.Host, reaction Reaction) error {
	if err := h.Remove(j.debt(reaction).path); err != nil {
		return fmt.Errorf("cannot write the journal: %w", err)
	}
	return nil
}
