// Package subprocess runs a program that gosalt converses with through a pair of pipes.
package subprocess

import (
	"errors"
	"os"
	"os/exec"
	"syscall"
)

// Process is a running command. It has a session of its own, so a Ctrl-C does not reach it.
type Process struct {
	*exec.Cmd
	// To and From are this side's ends. Unlike the pipes of exec.Cmd they take deadlines, and outlast the process.
	To, From *os.File
	// Exited is closed once ProcessState is set.
	Exited <-chan struct{}
}

// Start runs a command, after attach has given it the other ends of the pipes.
func Start(command *exec.Cmd, attach func(in, out *os.File)) (*Process, error) {
	in, to, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer in.Close()
	from, out, err := os.Pipe()
	if err != nil {
		return nil, errors.Join(err, to.Close())
	}
	defer out.Close()
	attach(in, out)
	command.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := command.Start(); err != nil {
		return nil, errors.Join(err, to.Close(), from.Close())
	}
	exited := make(chan struct{})
	go func() {
		_ = command.Wait() // ProcessState tells
		close(exited)
	}()
	return &Process{Cmd: command, To: to, From: from, Exited: exited}, nil
}

// Alive reports whether the process has not been seen to end.
func (p *Process) Alive() bool {
	select {
	case <-p.Exited:
		return false
	default:
		return true
	}
}

// Kill ends the process and those that it has started, without waiting for them.
func (p *Process) Kill() {
	if p.Alive() {
		_ = syscall.Kill(-p.Process.Pid, syscall.SIGKILL) // it may have ended just now
	}
}
