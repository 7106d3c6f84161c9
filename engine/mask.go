package engine

import (
	"gosalt/internal/diag"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
)

// Masked returns a copy of the result that is fit to print.
func (r *Result) Masked(secrets *secret.Set) *Result {
	masked := *r
	if id, name := secrets.Text(r.Chunk.ID), secrets.Text(r.Chunk.Name); id != r.Chunk.ID || name != r.Chunk.Name {
		chunk := *r.Chunk
		chunk.ID, chunk.Name = id, name
		masked.Chunk = &chunk
	}
	masked.Comment, masked.Caveat, masked.Err = secrets.Text(r.Comment), secrets.Text(r.Caveat), secrets.Error(r.Err)
	masked.Warnings, masked.Triggers = maskEach(secrets, r.Warnings), maskEach(secrets, r.Triggers)
	if secrets != nil && r.Changes.Len() > 0 {
		masked.Changes = secrets.Value(r.Changes).(*value.Dict)
		// A comment may repeat a change, away from the key by which that is masked.
		var own secret.Set
		own.Collect(r.Changes)
		masked.Comment = own.Text(masked.Comment)
	}
	return &masked
}

func maskEach(secrets *secret.Set, texts []string) []string {
	var masked []string
	for _, text := range texts {
		masked = append(masked, secrets.Text(text))
	}
	return masked
}

// Masked returns a copy of the outcome that is fit to print.
func (o *Outcome) Masked(secrets *secret.Set) *Outcome {
	masked := *o
	masked.Results, masked.Warnings, masked.Err = make([]*Result, len(o.Results)), nil, secrets.Error(o.Err)
	for i, result := range o.Results {
		masked.Results[i] = result.Masked(secrets)
	}
	for _, warning := range o.Warnings {
		masked.Warnings = append(masked.Warnings, diag.Split(secrets.Error(warning))...)
	}
	return &masked
}
