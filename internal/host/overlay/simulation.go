package overlay

import (
	"context"
	"slices"
	"sync"

	"gosalt/internal/host"
)

// simulation is the part of Overlay that remembers the effects which were not run.
type simulation struct {
	simulationMutex sync.Mutex
	unforeseen      []host.Effect
	records         map[host.Thing][]byte
}

func (s *simulation) note(effect host.Effect) {
	s.simulationMutex.Lock()
	defer s.simulationMutex.Unlock()
	s.unforeseen = append(s.unforeseen, effect)
}

// Unforeseen lists the overlay's own effects, without those of its base.
func (s *simulation) Unforeseen() []host.Effect {
	s.simulationMutex.Lock()
	defer s.simulationMutex.Unlock()
	return slices.Clip(s.unforeseen)
}

// Foresee leaves the generation alone: records are read over a listing, which stays good.
func (s *simulation) Foresee(record host.Thing, data []byte) {
	s.simulationMutex.Lock()
	defer s.simulationMutex.Unlock()
	if s.records == nil {
		s.records = map[host.Thing][]byte{}
	}
	s.records[record] = data
}

func (s *simulation) hasEffects() bool {
	s.simulationMutex.Lock()
	defer s.simulationMutex.Unlock()
	return len(s.unforeseen)+len(s.records) > 0
}

func (o *Overlay) Recall(record host.Thing) ([]byte, bool) {
	o.simulationMutex.Lock()
	defer o.simulationMutex.Unlock()
	if data, known := o.records[record]; known {
		return data, true
	}
	return o.base.Recall(record)
}

func (o *Overlay) Recalled(kind, place string) []string {
	o.simulationMutex.Lock()
	defer o.simulationMutex.Unlock()
	names := o.base.Recalled(kind, place)
	for record := range o.records {
		if record.Kind == kind && record.Place == place {
			names = append(names, record.Name)
		}
	}
	return names
}

// Keep has nothing to do where nothing really changes.
func (*Overlay) Keep(context.Context, host.Thing, func() (host.Reversal, error)) {}
