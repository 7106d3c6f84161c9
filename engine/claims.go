package engine

import (
	"gosalt/internal/journal"
	"gosalt/states"
)

// Claims returns what the job's states keep in place, as of its latest run.
func (j *Job) Claims() []journal.Claim {
	var claims []journal.Claim
	for _, t := range j.tasks {
		if owner, ok := t.state.(states.Owner); ok {
			inPlace := t.result != nil && t.result.Status != Failed && !t.result.Guarded && !t.result.Skipped
			for _, thing := range owner.Owns() {
				claims = append(claims, journal.Claim{Thing: thing, SLS: t.SLS, InPlace: inPlace})
			}
		}
	}
	return claims
}

// Holds reports whether an SLS was read for the job.
func (j *Job) Holds(sls string) bool { return j.program.Holds(sls) }

// Mentions reports whether any state has this name, as a service.dead has for what it looks after.
func (j *Job) Mentions(name string) bool { return j.program.Mentions(name) }
