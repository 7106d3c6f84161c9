package linux

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/host/posix"
)

const (
	// grace is how long a command has to end once told to, and how long output is awaited from a
	// daemon that it leaves behind.
	grace = time.Second
	// maxOutput bounds what is kept of a command's stream, or of an HTTP response.
	maxOutput = 64 << 20
)

func (h *Host) Self() (uid, gid int) { return os.Geteuid(), os.Getegid() }

func (h *Host) Environ() []string {
	h.environMutex.Lock()
	defer h.environMutex.Unlock()
	return slices.Clone(h.environ)
}

// Setenv leaves gosalt's own environment alone.
func (h *Host) Setenv(name string, value *string) {
	h.environMutex.Lock()
	defer h.environMutex.Unlock()
	h.environ = host.WithVariable(h.environ, name, value)
}

func (h *Host) Wait(ctx context.Context, duration time.Duration) error {
	defer h.commands.Add(1) // A state that is retried waits for something to change.
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(duration):
		return nil
	}
}

// What was written before is durable when the command starts.
func (h *Host) Run(ctx context.Context, command host.Command) (result host.Result, err error) {
	err = h.change(func() error {
		result, err = h.Probe(ctx, command)
		return err
	})
	return result, err
}

func (h *Host) Opaquely(effect func() error) error {
	h.makeWay()
	return h.change(effect)
}

func (h *Host) change(effect func() error) error {
	if err := h.Flush(); err != nil {
		return err
	}
	defer h.commands.Add(1)
	return effect()
}

func (h *Host) Probe(ctx context.Context, command host.Command) (host.Result, error) {
	if len(command.Argv) == 0 {
		return host.Result{}, errors.New("cannot run an empty command")
	}
	if command.Authored {
		defer h.probes.Add(1)
	}
	if command.Authored || command.Background {
		h.makeWay()
	}
	// A parallel state's child may hold a new program open, between its fork and its exec.
	for pause := time.Millisecond; ; pause *= 2 {
		result, err := h.execute(ctx, command)
		if !errors.Is(err, syscall.ETXTBSY) || pause > grace {
			return result, err
		}
		time.Sleep(pause)
	}
}

func (h *Host) execute(ctx context.Context, command host.Command) (host.Result, error) {
	switch {
	case command.Uninterruptible && ctx.Err() == nil:
		return h.executeToEnd(context.WithoutCancel(ctx), command)
	case command.Background && ctx.Err() == nil:
		ctx = context.WithoutCancel(ctx)
	case command.Timeout > 0:
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, command.Timeout, host.ErrTimeout)
		defer cancel()
	}
	child, err := h.prepare(ctx, command)
	stdout := capture{also: command.Stdout}
	stderr := capture{also: command.Stderr}
	if err == nil {
		if !command.Background {
			child.Stdout, child.Stderr = &stdout, &stderr
			h.noteStarting()
		}
		if command.MergeStderr {
			child.Stderr = child.Stdout
		}
		err = h.start(child)
		if input, ok := child.Stdin.(*os.File); ok {
			input.Close()
		}
	}
	if err != nil {
		return host.Result{}, fmt.Errorf("cannot run %s: %w", command.Argv[0], cmp.Or(context.Cause(ctx), err))
	}
	if command.Background {
		go func() { _ = child.Wait() }()
		return host.Result{PID: child.Process.Pid}, nil
	}
	return h.await(ctx, child, &stdout, &stderr)
}

func (h *Host) await(ctx context.Context, child *exec.Cmd, stdout, stderr *capture) (host.Result, error) {
	defer h.noteCommand(child.Process.Pid)()
	err := child.Wait()
	if child.ProcessState == nil {
		return host.Result{}, err
	}
	result := host.Result{PID: child.Process.Pid, Status: child.ProcessState.ExitCode(), Stdout: stdout.text.String(), Stderr: stderr.text.String()}
	if status, ok := child.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		result.Status = -int(status.Signal())
	}
	switch {
	case err != nil && ctx.Err() != nil && !errors.Is(err, exec.ErrWaitDelay):
		_ = syscall.Kill(-result.PID, syscall.SIGKILL)
		return result, context.Cause(ctx)
	case stdout.overflowed || stderr.overflowed:
		return result, fmt.Errorf("the command ran, but printed more than %d MiB; send its output to a file", maxOutput>>20)
	}
	return result, nil
}

// prepare gives the command a session of its own: it can be killed with all its children, and cannot
// stop to ask the terminal.
func (h *Host) prepare(ctx context.Context, command host.Command) (*exec.Cmd, error) {
	credential, identity, err := h.identity(ctx, command)
	if err != nil {
		return nil, err
	}
	environ := []string{}
	if !command.CleanEnv {
		environ = h.Environ()
	}
	for _, name := range command.Unset {
		environ = host.WithVariable(environ, name, nil)
	}
	environ = append(append(environ, identity...), command.Env...)
	program, err := h.program(command, environ)
	if err != nil {
		return nil, err
	}
	argv := command.Argv
	if command.Umask != nil {
		// The mask belongs to the whole process, so only the child can set it.
		argv = append([]string{"sh", "-c", "umask " + command.Umask.String() + ` && exec "$@"`, "sh", program}, argv[1:]...)
		program = "/bin/sh"
	}
	child := exec.CommandContext(ctx, program)
	child.Args, child.Env, child.Dir, child.WaitDelay = argv, environ, string(command.Dir), grace
	child.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: credential}
	child.Cancel = func() error { return syscall.Kill(-child.Process.Pid, syscall.SIGTERM) }
	if command.Stdin != "" {
		child.Stdin = wholeInput(command.Stdin)
	}
	return child, nil
}

func (h *Host) program(command host.Command, environ []string) (string, error) {
	if command.Dir != "" {
		if _, err := h.Stat(command.Dir); err != nil {
			return "", err
		}
	}
	name := command.Argv[0]
	if strings.Contains(name, "/") {
		return name, nil
	}
	search, _ := host.Variable(environ, "PATH")
	if path, ok := host.WhichIn(h, name, search+":"+host.SystemPath); ok {
		return string(path), nil
	}
	return "", host.Missing("no such program on PATH")
}

// identity returns the credential and variables of the command's user and group, if it names any.
func (h *Host) identity(ctx context.Context, command host.Command) (*syscall.Credential, []string, error) {
	if command.User == "" && command.Group == "" {
		return nil, nil, nil
	}
	selfUID, selfGID := h.Self()
	credential := &syscall.Credential{Uid: uint32(selfUID), Gid: uint32(selfGID), NoSetGroups: true}
	var variables []string
	if command.User != "" {
		account, err := h.User(command.User)
		if err != nil {
			return nil, nil, err
		}
		variables = []string{"HOME=" + account.Home, "USER=" + account.Name, "LOGNAME=" + account.Name, "SHELL=" + account.Shell}
		if account.UID != selfUID {
			credential = &syscall.Credential{Uid: uint32(account.UID), Gid: uint32(account.GID)}
			if credential.Groups, err = h.groupsOf(ctx, account); err != nil {
				return nil, nil, err
			}
		}
	}
	if command.Group != "" {
		group, err := h.Group(command.Group)
		if err != nil {
			return nil, nil, err
		}
		credential.Gid = uint32(group.GID)
	}
	return credential, variables, nil
}

func (h *Host) groupsOf(ctx context.Context, account host.User) ([]uint32, error) {
	groups, err := h.Groups()
	var ids []uint32
	for _, id := range append(posix.GroupIDs(account, groups), h.directoryGroupIDs(ctx, account.Name)...) {
		ids = append(ids, uint32(id))
	}
	slices.Sort(ids)
	return slices.Compact(ids), err
}

// capture keeps a stream's start. It accepts the rest too, so that the command can finish its work.
type capture struct {
	text       strings.Builder
	overflowed bool
	also       io.Writer
}

func (c *capture) Write(data []byte) (int, error) {
	if c.also != nil {
		_, _ = c.also.Write(data) // the command's result does not depend on its audience
	}
	c.overflowed = c.overflowed || c.text.Len()+len(data) > maxOutput
	if !c.overflowed {
		c.text.Grow(len(data))
		c.text.Write(data)
	}
	return len(data), nil
}
