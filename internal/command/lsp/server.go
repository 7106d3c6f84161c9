// Package lsp serves the Language Server Protocol for a project's model and formulas.
//
// Each edit gives a workspace a new snapshot: the project, opened on the disk with the editor's texts laid over it.
// A request reads the snapshot that it arrived at, and a checker validates the latest one in the background.
// A document lists the names in one file. What they mean is asked of the model, the file roots, and a survey
// of what the nodes' templates have read.
package lsp

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/sourcegraph/jsonrpc2"

	"gosalt/engine/project"
	"gosalt/internal/args/catalog"
	"gosalt/internal/command/doc"
)

// Options are the same for all projects that the editor opens.
type Options struct {
	// Layout has the disk, and the folders outside a project that may be read.
	Layout project.Layout
	// Nodes is a glob of the nodes to look at; by default all.
	Nodes string
}

// server is used by the connection's one reader, apart from running.
type server struct {
	Options
	conn    *jsonrpc2.Conn
	catalog func() catalog.Catalog
	// roots are the editor's folders.
	roots      []string
	canWatch   bool
	workspaces map[string]*workspace
	// running maps the ID of a request to the function that cancels it.
	running    sync.Map
	isShutDown bool
	hasWarned  bool
	exit       context.CancelCauseFunc
}

type stdio struct {
	io.Reader
	io.Writer
}

func (stdio) Close() error { return nil }

// Serve answers an editor until it says exit, or closes the input.
func Serve(ctx context.Context, in io.Reader, out io.Writer, options Options) error {
	ctx, exit := context.WithCancelCause(ctx)
	defer exit(nil)
	s := &server{Options: options, catalog: sync.OnceValue(doc.Catalog), workspaces: map[string]*workspace{}, exit: exit}
	conn := jsonrpc2.NewConn(ctx, jsonrpc2.NewBufferedStream(stdio{in, out}, jsonrpc2.VSCodeObjectCodec{}), s)
	<-conn.DisconnectNotify()
	if err := context.Cause(ctx); errors.Is(err, errNoShutdown) {
		return err
	}
	return nil
}

var errNoShutdown = errors.New("the editor has said exit without shutdown")

// Handle takes notifications in their order, and answers requests meanwhile.
func (s *server) Handle(ctx context.Context, conn *jsonrpc2.Conn, received *jsonrpc2.Request) {
	s.conn = conn
	var m message
	var err error
	if received.Params != nil {
		err = json.Unmarshal(*received.Params, &m)
	}
	switch {
	case err != nil && !received.Notif:
		reply(ctx, conn, received.ID, nil, &jsonrpc2.Error{Code: jsonrpc2.CodeInvalidParams, Message: err.Error()})
	case err != nil:
	case received.Notif:
		s.notice(ctx, received.Method, m)
	case received.Method == "initialize":
		s.initialize(m)
		reply(ctx, conn, received.ID, json.RawMessage(capabilities), nil)
	case received.Method == "shutdown":
		s.isShutDown = true
		reply(ctx, conn, received.ID, nil, nil)
	default:
		s.start(ctx, received, m)
	}
}

func (s *server) initialize(m message) {
	for _, folder := range append(m.WorkspaceFolders, identifier{m.RootURI}) {
		if path := pathOf(folder.URI); path != "" {
			s.roots = append(s.roots, filepath.Clean(path))
		}
	}
	if current, err := os.Getwd(); err == nil && len(s.roots) == 0 {
		s.roots = []string{current}
	}
	s.canWatch = m.Capabilities.Workspace.DidChangeWatchedFiles.DynamicRegistration
}

func (s *server) notice(ctx context.Context, method string, m message) {
	uri := m.TextDocument.URI
	switch method {
	case "initialized":
		if s.canWatch {
			_, _ = s.conn.DispatchCall(ctx, "client/registerCapability", json.RawMessage(watchFiles)) // saving also reads the disk anew
		}
	case "textDocument/didOpen":
		s.open(ctx, uri)
		s.change(uri, func(open buffers, path string) { open[path] = buffer{uri, m.TextDocument.Text} })
	case "textDocument/didChange":
		for _, changed := range m.ContentChanges {
			s.change(uri, func(open buffers, path string) { open[path] = buffer{uri, changed.Text} })
		}
	case "textDocument/didClose":
		s.change(uri, func(open buffers, path string) { delete(open, path) })
	case "textDocument/didSave":
		s.change(uri, func(buffers, string) {})
	case "workspace/didChangeWatchedFiles":
		for _, changed := range m.Changes {
			if w := s.workspaceOf(changed.URI); w != nil && !w.ignores(pathOf(changed.URI)) {
				s.change(changed.URI, func(buffers, string) {})
			}
		}
	case "$/cancelRequest":
		if cancel, isRunning := s.running.Load(m.ID); isRunning {
			cancel.(context.CancelFunc)()
		}
	case "exit":
		if !s.isShutDown {
			s.exit(errNoShutdown)
		}
		s.exit(nil)
	}
}

func (s *server) change(uri string, edit func(open buffers, path string)) {
	if w := s.workspaceOf(uri); w != nil {
		w.change(realPath(pathOf(uri)), edit)
	}
}

func (s *server) workspaceOf(uri string) *workspace {
	path := pathOf(uri)
	for _, w := range s.workspaces {
		if path != "" && w.holds(path) {
			return w
		}
	}
	return nil
}

// open starts a workspace for the outermost project that holds a file, within the editor's folders.
func (s *server) open(ctx context.Context, uri string) {
	if pathOf(uri) == "" || s.workspaceOf(uri) != nil {
		return
	}
	var folders []string
	for dir := filepath.Dir(pathOf(uri)); dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if slices.ContainsFunc(s.roots, func(root string) bool { return isBelow(dir+"/", root) }) {
			folders = append(folders, dir)
		}
	}
	for _, dir := range slices.Backward(folders) {
		options := s.Options
		options.Layout.Dir = dir
		if _, err := options.openProject(nil); !errors.Is(err, project.ErrNoProject) {
			s.workspaces[dir] = startWorkspace(ctx, options, s.conn)
			return
		}
	}
	if !s.hasWarned {
		s.hasWarned = true
		warning := fmt.Sprintf("gosalt: %s: %v", strings.Join(slices.Compact(slices.Clone(s.roots)), ", "), project.ErrNoProject)
		_ = s.conn.Notify(ctx, "window/showMessage", showMessage{severityWarning, warning}) // the reader notices a closed connection
	}
}

// answerer has a result that the protocol defines, or nil.
type answerer func(*request) (any, error)

func answererOf(method string) answerer {
	return map[string]answerer{
		"textDocument/hover":         (*request).hover,
		"textDocument/definition":    (*request).definition,
		"textDocument/references":    (*request).references,
		"textDocument/completion":    (*request).completion,
		"textDocument/codeAction":    (*request).codeAction,
		"textDocument/prepareRename": (*request).prepareRename,
		"textDocument/rename":        (*request).rename,
	}[method]
}

func (s *server) start(ctx context.Context, received *jsonrpc2.Request, m message) {
	answer, conn := answererOf(received.Method), s.conn
	w := s.workspaceOf(m.TextDocument.URI)
	switch {
	case answer == nil:
		reply(ctx, conn, received.ID, nil, &jsonrpc2.Error{Code: jsonrpc2.CodeMethodNotFound, Message: "gosalt has no " + received.Method})
	case w == nil:
		reply(ctx, conn, received.ID, nil, nil)
	default:
		own, cancel := context.WithCancel(ctx)
		s.running.Store(received.ID, cancel)
		r := &request{ctx: own, message: m, workspace: w, snapshot: w.latest(), catalog: s.catalog}
		go func() {
			defer cancel()
			result, err := r.run(answer)
			s.running.Delete(received.ID)
			if own.Err() != nil {
				err = &jsonrpc2.Error{Code: codeCancelled, Message: "cancelled"}
			}
			reply(ctx, conn, received.ID, result, err)
		}()
	}
}

// reply drops its own error, as the reader notices a closed connection.
func reply(ctx context.Context, conn *jsonrpc2.Conn, id jsonrpc2.ID, result any, err error) {
	if err == nil {
		_ = conn.Reply(ctx, id, result)
		return
	}
	coded, hasCode := errors.AsType[*jsonrpc2.Error](err)
	if !hasCode {
		coded = &jsonrpc2.Error{Code: codeRequestFailed, Message: err.Error()}
	}
	_ = conn.ReplyWithError(ctx, id, coded)
}
