// Package high reads SLS files into state declarations, and applies include, extend, exclude and the
// requisites that one state writes on another.
package high

import (
	"slices"

	"gosalt/internal/diag"
	"gosalt/internal/value"
)

// High is the declarations of a run.
type High struct {
	Blocks []*Block
	// Includes maps each SLS that was read to those that it includes.
	Includes map[string][]string
	// Broken maps each SLS that could not be read, or only in part, to its faults.
	Broken map[string]error
	// Warnings are faults that Salt passes over.
	Warnings []*diag.Error
	// RepeatReversed makes each item of a require_in or its like repeat the items before it, as
	// state.show_lowstate prints them under Salt. That changes no run.
	RepeatReversed bool

	byID       map[string]*Block
	extensions []*Block
	exclusions []value.Value
	// beforeExtend and beforeExclude count the blocks that state.show_sls prints ahead of those keys.
	beforeExtend, beforeExclude int
	// byArgument is built on first use; see named.
	byArgument map[Reference][]*Block
}

// Block is an ID with what is declared under it.
type Block struct {
	ID, SLS, Env string
	Pos          diag.Pos
	Declarations []*Declaration
	// IncludedFrom lists the SLS files through which the block was reached, the nearest first.
	IncludedFrom []string

	// short marks one that was written as `ID: module.function`.
	short bool
}

// Declaration is one module's entry under an ID.
type Declaration struct {
	Module, Function string
	Pos              diag.Pos
	// Arguments are in the order written, and may repeat.
	Arguments []value.Entry

	// written is the list as state.show_sls prints it.
	written []value.Value
	// dotted marks one that was written as `module.function:`.
	dotted bool
}

func newHigh() *High {
	return &High{byID: map[string]*Block{}, Includes: map[string][]string{}, Broken: map[string]error{}}
}

func (b *Block) declaration(module string) *Declaration {
	if b == nil {
		return nil
	}
	for _, declaration := range b.Declarations {
		if declaration.Module == module {
			return declaration
		}
	}
	return nil
}

func (d *Declaration) has(name string) bool {
	return slices.ContainsFunc(d.Arguments, func(argument value.Entry) bool { return argument.Key == value.Str(name) })
}

// Exclude adds entries as an SLS file's `exclude` takes them.
func (h *High) Exclude(entries ...value.Value) { h.exclusions = append(h.exclusions, entries...) }
