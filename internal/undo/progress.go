package undo

import (
	"encoding/json"
	"errors"

	"gosalt/internal/host"
)

// progress is kept beside a log while it is being taken back.
type progress struct {
	// Due are the entries, by their key, that were found as the run had left them.
	Due map[string]bool `json:"due"`
	// Bystanders are those of the restorer.
	Bystanders []string `json:"bystanders,omitempty"`
	// Restored are those of Due that an attempt has put back before it ended.
	Restored map[string]bool `json:"restored,omitempty"`
	// Failed says that one attempt has ended with a failure.
	Failed bool `json:"failed,omitempty"`
}

const progressSuffix = ".undoing"

// note lets an undo that is cut short go on. A full disk must not keep one from freeing it.
func (r *restorer) note(marker host.Path, failed bool) {
	noted := progress{Due: map[string]bool{}, Restored: map[string]bool{}, Failed: failed || r.earlier != nil && r.earlier.Failed}
	for _, step := range r.steps {
		wasDue := r.earlier != nil && r.earlier.Due[step.key()]
		noted.Due[step.key()] = !errors.Is(step.err, ErrLeftAlone) && (!step.unread || wasDue)
		if failed && step.isRestored() {
			noted.Restored[step.key()] = true
		}
	}
	// An attempt that has ended has settled them.
	if !failed {
		for _, touched := range r.bystanders {
			noted.Bystanders = append(noted.Bystanders, touched.key())
		}
	}
	if text, err := json.Marshal(noted); err == nil && len(r.steps) > 0 && r.RunMode().IsReal() {
		_ = errors.Join(r.PutFile(marker, host.Bytes(text), host.Attrs{Mode: new(host.Mode(0o600))}), r.Flush())
	}
}

// isChangedSinceRestored holds for what an attempt that failed at something else had put back.
func (r *restorer) isChangedSinceRestored(touched *entry, now string) bool {
	if r.earlier == nil || !r.earlier.Restored[touched.key()] {
		return false
	}
	if kept, isRecord := touched.subject.(*record); isRecord && kept.Step > 0 {
		return !r.predates(now, kept)
	}
	return now != touched.was()
}
