package lsp

import (
	"context"
	"fmt"
	"runtime/debug"

	"github.com/sourcegraph/jsonrpc2"

	"gosalt/internal/args/catalog"
)

// request is a question about a place in a document.
type request struct {
	ctx context.Context
	message
	workspace *workspace
	snapshot  *snapshot
	catalog   func() catalog.Catalog

	view
	document *document
	offset   int
}

// view is a site with the latest survey, which may be of an older snapshot, or empty.
type view struct {
	*site
	*survey
}

func errModified() error {
	return &jsonrpc2.Error{Code: codeContentModified, Message: "the text has changed meanwhile"}
}

// survive is deferred, so that a bug costs one answer and not the editor's session.
func survive(tell func(error)) {
	if cause := recover(); cause != nil {
		tell(fmt.Errorf("gosalt has a bug: %v\n%s", cause, debug.Stack()))
	}
}

// run has no answer for a project or a file that cannot be read. The findings say why.
func (r *request) run(answer answerer) (result any, err error) {
	defer survive(func(failure error) { err = failure })
	opened, _ := r.snapshot.open()
	if opened == nil {
		return nil, nil
	}
	r.view = view{opened, r.workspace.surveyed.Load()}
	r.document = r.read(realPath(pathOf(r.TextDocument.URI)))
	if r.document == nil {
		return nil, nil
	}
	r.offset = r.document.offset(r.Position)
	return answer(r)
}

// awaitSurvey takes the snapshot's own survey, unless a newer edit cancels that. It reports whether there is a new one.
func (r *request) awaitSurvey() bool {
	select {
	case <-r.snapshot.surveyed:
	case <-r.snapshot.ctx.Done():
	case <-r.ctx.Done():
	}
	older := r.survey
	r.survey = r.workspace.surveyed.Load()
	return r.survey != older
}

// awaitAnySurvey waits only just after the start.
func (r *request) awaitAnySurvey() bool { return r.isTaken || r.awaitSurvey() }
