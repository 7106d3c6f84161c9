package engine

import (
	"errors"

	"gosalt/engine/low"
	"gosalt/internal/diag"
	"gosalt/internal/minion/secret"
	"gosalt/internal/value"
	"gosalt/states"
)

// Masked returns a copy of the result that is fit to print.
func (r *Result) Masked(secrets *secret.Set) *Result {
	masked := *r
	id, name := secrets.Label(r.Chunk.ID), secrets.Label(r.Chunk.Name)
	if r.Unlogged && secrets != nil {
		return r.withoutDetails(id)
	}
	if id != r.Chunk.ID || name != r.Chunk.Name {
		chunk := *r.Chunk
		chunk.ID = id
		chunk.Name = name
		masked.Chunk = &chunk
	}
	spared := []string{id, name}
	if r.Blocked {
		spared = append(spared, TargetIDs(r.Chunk)...)
	}
	secrets = secrets.Sparing(spared...)
	masked.Comment = secrets.Text(r.Comment)
	masked.Caveat = secrets.Text(r.Caveat)
	masked.Err = secrets.Error(r.Err)
	masked.Warnings = maskEach(secrets.Text, r.Warnings)
	masked.Triggers = maskEach(secrets.Label, r.Triggers)
	if secrets != nil && r.Changes.Len() > 0 {
		masked.Changes = secrets.Value(r.Changes).(*value.Dict)
		// A comment may repeat a change, away from the key by which that is masked.
		var own secret.Set
		own.Collect(r.Changes)
		masked.Comment = own.Text(masked.Comment)
	}
	return &masked
}

// IsUnlogged reports whether a chunk has no_log, even if its arguments cannot be decoded.
func IsUnlogged(chunk *low.Chunk) bool {
	given := chunk.Arguments.Field("no_log")
	return given != nil && value.Truth(given)
}

// TargetIDs returns the IDs of the states that a chunk's requisites name.
func TargetIDs(chunk *low.Chunk) []string {
	var ids []string
	for _, requisite := range chunk.Requisites {
		for _, target := range requisite.Targets {
			ids = append(ids, target.ID)
		}
	}
	return ids
}

// withoutDetails is the result of a state with no_log: that it changed or failed, and no more.
func (r *Result) withoutDetails(id string) *Result {
	const hidden = "hidden by no_log"
	masked, chunk := *r, *r.Chunk
	chunk.ID = id
	chunk.Name = secret.Mask
	if r.Chunk.Name == r.Chunk.ID {
		chunk.ID = secret.Mask
	}
	masked.Chunk = &chunk
	masked.Report = states.Report{Comment: "The details are " + hidden}
	if r.Changes.Len() > 0 {
		masked.Changes = value.NewDict().With("changes", value.Str(hidden))
	}
	if r.Err != nil {
		masked.Err = &diag.Error{Pos: r.Chunk.Pos, Cause: errors.New("the cause is " + hidden), Excerpt: " "}
	}
	return &masked
}

func maskEach(mask func(string) string, texts []string) []string {
	var masked []string
	for _, text := range texts {
		masked = append(masked, mask(text))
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
