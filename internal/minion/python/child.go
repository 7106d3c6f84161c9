package python

import (
	"bufio"
	"cmp"
	"context"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/host/subprocess"
	"gosalt/internal/minion/python/sandbox"
	"gosalt/internal/py/pyjson"
	"gosalt/internal/value"
)

//go:embed runtime/*.py
var runtimeFiles embed.FS

// bootstrap reads the runtime from the first line of the pipe. It first drops the current folder from
// the search path, where anyone may have left a json.py.
const bootstrap = `import sys; sys.path[:] = filter(None, sys.path); import json
pipe = open(3, "rb"); files = json.loads(pipe.readline()); exec(files["start"])`

const (
	maxMessage = 256 << 20
	maxPrinted = 4 << 10
	// grace is how long the last output is awaited from a process that the child leaves behind.
	grace = 200 * time.Millisecond
)

// child is a running python3. Messages travel on pipes of their own, so that it may print freely.
type child struct {
	*subprocess.Process
	lines   *bufio.Scanner
	printed tail
	// depth counts the requests that await their answer.
	depth int
	// gone is closed once the process has ended and left nothing behind.
	gone chan struct{}
}

// startChild confines the child if there is a sandbox.
func startChild(interpreter string, installed bool, confinement *sandbox.Sandbox) (_ *child, err error) {
	c := &child{gone: make(chan struct{})}
	command := exec.Command(interpreter, "-B", "-u", "-X", "faulthandler", "-c", bootstrap)
	if installed {
		command.Args = append(command.Args, "installed")
	}
	command.Stdout, command.Stderr, command.WaitDelay = &c.printed, &c.printed, grace
	start := func() (err error) {
		c.Process, err = subprocess.Start(command, func(in, out *os.File) { command.ExtraFiles = []*os.File{in, out} })
		return err
	}
	scratch := ""
	if confinement == nil {
		err = start()
	} else {
		scratch, err = os.MkdirTemp("", "gosalt-python-")
		if err == nil {
			err = confinement.Start(command, scratch, start)
		}
	}
	if err != nil {
		_ = os.RemoveAll(scratch) // it is empty, or there is none
	}
	if errors.Is(err, exec.ErrNotFound) {
		return nil, host.Missing("the formula's own Python needs %s on PATH", interpreter)
	} else if err != nil {
		return nil, err
	}
	c.lines = bufio.NewScanner(c.From)
	c.lines.Buffer(nil, maxMessage)
	go func() {
		<-c.Exited
		// A fork of the child may hold the pipes open.
		_, _ = c.To.Close(), c.From.Close()
		_ = os.RemoveAll(scratch) // what is left lies among the temporary files
		close(c.gone)
	}()
	_, _ = c.To.Write(runtimeLine()) // a child that has died shows at the first request
	return c, nil
}

func runtimeLine() []byte {
	files := value.NewDict()
	members, _ := fs.ReadDir(runtimeFiles, "runtime")
	for _, member := range members {
		text, _ := runtimeFiles.ReadFile("runtime/" + member.Name())
		files.With(strings.TrimSuffix(member.Name(), ".py"), value.Str(text))
	}
	line, _ := pyjson.Append(nil, files, pyjson.Options{})
	return append(line, '\n')
}

// kill ends the child and the commands that it is running.
func (c *child) kill() {
	c.Kill()
	<-c.gone
}

// exchange sends a line and returns the next message. After an error the child is gone.
func (c *child) exchange(ctx context.Context, line []byte, from *origin) ([]value.Value, error) {
	defer context.AfterFunc(ctx, c.kill)()
	if _, err := c.To.Write(line); err != nil || !c.lines.Scan() {
		return nil, c.lost(ctx)
	}
	message, err := unmarshal(c.lines.Bytes(), from)
	if tuple, ok := message.(*value.Tuple); ok && err == nil && tuple.Len() > 1 {
		return tuple.Items, nil
	}
	c.kill()
	return nil, cmp.Or(err, errMalformed)
}

// lost says why the child no longer answers.
func (c *child) lost(ctx context.Context) error {
	select {
	case <-c.Exited:
	case <-time.After(2 * grace):
		c.kill()
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(c.lines.Err(), bufio.ErrTooLong):
		return fmt.Errorf("python3 answered with more than %d MiB", maxMessage>>20)
	}
	return withLines(diag.Errorf(diag.Pos{}, "python3 ended unexpectedly (%s)", c.ProcessState), c.printed.take())
}

func withLines(fault *diag.Error, text string) *diag.Error {
	for line := range strings.Lines(text) {
		fault = fault.Note(strings.TrimRight(line, "\n"))
	}
	return fault
}

// tail keeps the last whole lines of what is written to it.
type tail struct {
	mutex sync.Mutex
	text  string
}

func (t *tail) Write(data []byte) (int, error) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.text += string(data)
	if len(t.text) > maxPrinted {
		// Half a line could hold half a secret, which masking would miss.
		_, t.text, _ = strings.Cut(t.text[len(t.text)-maxPrinted:], "\n")
	}
	return len(data), nil
}

func (t *tail) take() (text string) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	text, t.text = t.text, ""
	return text
}
