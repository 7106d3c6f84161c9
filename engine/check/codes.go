package check

import (
	"errors"
	"io/fs"

	"gosalt/engine/high"
	"gosalt/engine/low"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/diag/finding"
	"gosalt/internal/host"
	"gosalt/internal/jinja"
	"gosalt/internal/minion/python"
	"gosalt/internal/source/fileroots"
	"gosalt/modules/cp"
)

// The codes of findings, each with its section in docs/findings.md.
const (
	BadProject         Code = "bad-project"
	BadPillar          Code = "bad-pillar"
	BadTemplate        Code = "bad-template"
	BadState           Code = "bad-state"
	UnknownFunction    Code = "unknown-function"
	UnknownArgument    Code = "unknown-argument"
	BadArgument        Code = "bad-argument"
	MissingRequisite   Code = "missing-requisite"
	Cycle              Code = "cycle"
	MissingSource      Code = "missing-source"
	MissingOnNode      Code = "missing-on-node"
	StateFails         Code = "state-fails"
	UnverifiedDownload Code = "unverified-download"
	Unsupported        Code = "unsupported"
	NotChecked         Code = "not-checked"
	NotIdempotent      Code = "not-idempotent"
	SharedPath         Code = "shared-path"
	ShellSyntax        Code = "shell-syntax"
	FileSyntax         Code = "file-syntax"
	NoEffect           Code = "no-effect"
	UnreadKey          Code = "unread-key"
	WrongPath          Code = "wrong-path"
	NeverTrue          Code = "never-true"
	LoopOverText       Code = "loop-over-text"
	UnrenderedJinja    Code = "unrendered-jinja"
	ReadableKey        Code = "readable-key"
	NotExecutable      Code = "not-executable"
	UnwatchedConfig    Code = "unwatched-config"
	UnusedClass        Code = "unused-class"
	FormulaWarning     Code = "formula-warning"
	DuplicateKey       Code = "duplicate-key"
	UnknownKey         Code = "unknown-key"
	AmbiguousNumber    Code = "ambiguous-number"
	MissingFormula     Code = "missing-formula"
	KitchenSkipped     Code = "kitchen-skipped"
	TestFailed         Code = "test-failed"
	NotCovered         Code = "not-covered"
)

// classify returns the code of a fault that names its own kind, or else the code of the step that met it.
func classify(fault *diag.Error, step Code) (Code, finding.Severity) {
	switch {
	case errors.Is(fault, args.ErrUnsupported):
		step = Unsupported
	case errors.Is(fault, host.ErrDeferred):
		return NotChecked, Warning
	case errors.Is(fault, low.ErrLost), errors.Is(fault, high.ErrNoState):
		step = MissingRequisite
	case errors.Is(fault, low.ErrCycle):
		step = Cycle
	case errors.Is(fault, cp.ErrNoHash):
		step = UnverifiedDownload
	case step == BadPillar, errors.Is(fault, python.ErrUnavailable) && step == BadTemplate:
	case errors.Is(fault, fileroots.ErrNotFound), errors.Is(fault, jinja.ErrNotFound), errors.Is(fault, high.ErrNoSLS):
		step = MissingSource
	case errors.Is(fault, fs.ErrNotExist):
		step = MissingOnNode
	}
	return step, Error
}
