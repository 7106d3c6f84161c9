package lsp

import (
	"context"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"
	"github.com/sourcegraph/jsonrpc2"
	"github.com/spf13/afero"
	"github.com/stretchr/testify/require"

	"gosalt/engine/project"
)

// cursor marks a place in a text.
const cursor = "‸"

// patience only keeps a broken server from hanging the tests.
const patience = time.Minute

type object = map[string]any

// editor talks to a server as a client does.
type editor struct {
	t    require.TestingT
	root string
	conn *jsonrpc2.Conn
	quit func()

	mutex    sync.Mutex
	open     map[string]string
	findings map[string][]diagnostic
	warnings []string
	heard    chan struct{}
}

func writeFiles(t require.TestingT, root, archive string) {
	for _, member := range txtar.Parse([]byte(archive)).Files {
		path := filepath.Join(root, member.Name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, member.Data, 0o644))
	}
}

// editSite starts on testdata/site.txtar, with the files of more laid over it.
func editSite(t testing.TB, more string) *editor {
	site, err := os.ReadFile("testdata/site.txtar")
	require.NoError(t, err)
	root := filepath.Join(t.TempDir(), "my sïte")
	writeFiles(t, root, string(site)+more)
	e := startEditor(t, root)
	t.Cleanup(e.quit)
	return e
}

func startEditor(t require.TestingT, root string) *editor {
	e := &editor{t: t, root: root, open: map[string]string{}, findings: map[string][]diagnostic{}, heard: make(chan struct{}, 1)}
	near, far := net.Pipe()
	ended := make(chan error)
	go func() {
		ended <- Serve(context.Background(), far, far, Options{Layout: project.Layout{Fs: afero.NewOsFs()}})
	}()
	e.conn = jsonrpc2.NewConn(context.Background(), jsonrpc2.NewBufferedStream(near, jsonrpc2.VSCodeObjectCodec{}), e)
	e.quit = func() {
		e.conn.Close()
		require.NoError(t, <-ended)
	}
	require.NoError(t, e.call("initialize", object{"rootUri": uriOf(root)}, nil))
	return e
}

func (e *editor) Handle(_ context.Context, _ *jsonrpc2.Conn, received *jsonrpc2.Request) {
	var sent struct {
		publishDiagnostics
		showMessage
	}
	_ = json.Unmarshal(*received.Params, &sent)
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if sent.Message != "" {
		e.warnings = append(e.warnings, sent.Message)
	} else {
		e.findings[e.nameOf(sent.URI)] = sent.Diagnostics
	}
	select {
	case e.heard <- struct{}{}:
	default:
	}
}

func (e *editor) uri(name string) string { return uriOf(filepath.Join(e.root, name)) }

func (e *editor) nameOf(uri string) string { return strings.TrimPrefix(pathOf(uri), e.root+"/") }

func (e *editor) call(method string, given, result any) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	return e.conn.Call(ctx, method, given, result)
}

func (e *editor) notify(method string, given object) {
	require.NoError(e.t, e.conn.Notify(context.Background(), method, given))
}

func (e *editor) content(name string) string {
	if content, isOpen := e.open[name]; isOpen {
		return content
	}
	content, _ := os.ReadFile(filepath.Join(e.root, name))
	return strings.TrimPrefix(string(content), "\ufeff")
}

// write gives a file a text without saving it, and returns a request for the place of the cursor in it.
func (e *editor) write(name, content string) object {
	before, after, _ := strings.Cut(content, cursor)
	content = before + after
	document := object{"uri": e.uri(name), "text": content}
	if known, isOpen := e.open[name]; !isOpen {
		e.notify("textDocument/didOpen", object{"textDocument": document})
	} else if known != content {
		e.notify("textDocument/didChange", object{"textDocument": object{"uri": e.uri(name)}, "contentChanges": []object{{"text": content}}})
	}
	e.open[name] = content
	head := newText(before)
	at := head.position(len(head.content))
	return object{"textDocument": object{"uri": e.uri(name)}, "position": at, "range": textRange{at, at}, "context": object{}}
}

func (e *editor) replace(name, old, fresh string) object {
	require.Contains(e.t, e.content(name), old)
	return e.write(name, strings.Replace(e.content(name), old, fresh, 1))
}

// at puts the cursor into words that the file has.
func (e *editor) at(name, words string) object {
	return e.replace(name, strings.Replace(words, cursor, "", 1), words)
}

func (e *editor) hover(place object) string {
	var answer hover
	require.NoError(e.t, e.call("textDocument/hover", place, &answer))
	return answer.Contents.Value
}

// places returns each as FILE:LINE TEXT.
func (e *editor) places(method string, place object) (places []string) {
	var answer []location
	require.NoError(e.t, e.call("textDocument/"+method, place, &answer))
	for _, found := range answer {
		places = append(places, e.describe(e.nameOf(found.URI), found.Range))
	}
	return places
}

func (e *editor) describe(name string, at textRange) string {
	t := newText(e.content(name))
	return strings.TrimSpace(fmt.Sprintf("%s:%d %s", name, at.Start.Line+1, t.at(span{t.offset(at.Start), t.offset(at.End)})))
}

// shown returns all findings, each as FILE:LINE TEXT [CODE].
func (e *editor) shown() []string {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	shown := []string{}
	for name, findings := range e.findings {
		for _, found := range findings {
			shown = append(shown, e.describe(name, found.Range)+" ["+found.Code+"]")
		}
	}
	slices.Sort(shown)
	return shown
}

// says reports whether a finding of a file has the words in its message or code.
func (e *editor) says(name, words string) bool {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	return slices.ContainsFunc(e.findings[name], func(found diagnostic) bool { return strings.Contains(found.Message+found.Code, words) })
}

func (e *editor) awaitSaying(name, words string) {
	require.True(e.t, e.await(func() bool { return e.says(name, words) }), "%v", e.shown())
}

func (e *editor) await(holds func() bool) bool {
	for deadline := time.After(patience); !holds(); {
		select {
		case <-e.heard:
		case <-deadline:
			return false
		}
	}
	return true
}

func (e *editor) awaitFindings(want ...string) {
	if !e.await(func() bool { return slices.Equal(e.shown(), want) }) {
		require.Equal(e.t, want, e.shown())
	}
}

// edited returns a text with edits applied. Its lines keep their endings.
func edited(content string, edits []textEdit) string {
	t, lines := newText(content), strings.SplitAfter(content, "\n")
	edits = slices.SortedFunc(slices.Values(edits), func(a, b textEdit) int { return t.offset(b.Range.Start) - t.offset(a.Range.Start) })
	for _, edit := range edits {
		number := edit.Range.Start.Line
		start := t.starts[number]
		lines[number] = lines[number][:t.offset(edit.Range.Start)-start] + edit.NewText + lines[number][t.offset(edit.Range.End)-start:]
	}
	return strings.Join(lines, "")
}

func (e *editor) apply(edit workspaceEdit) {
	for uri, edits := range edit.Changes {
		e.write(e.nameOf(uri), edited(e.content(e.nameOf(uri)), edits))
	}
}

func (e *editor) rename(place object, name string) (edit workspaceEdit, err error) {
	place["newName"] = name
	err = e.call("textDocument/rename", place, &edit)
	return edit, err
}
