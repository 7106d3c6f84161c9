// Package image is a simulated machine, which needs no root, process, socket or disk.
package image

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"sync"

	"gosalt/internal/host"
)

// Image is a host.View of a Profile. It is safe for concurrent use.
type Image struct {
	*packages
	*units
	*disk

	profile Profile

	mutex   sync.Mutex
	guesses []Guess
}

// New returns a machine that is as profile says.
func New(profile Profile) *Image {
	i := &Image{profile: profile, disk: profile.disk.with(profile.Files)}
	i.packages, i.units = newPackages(i), newUnits(i)
	return i
}

func (i *Image) Self() (uid, gid int) { return 0, 0 }

// An image never changes.
func (i *Image) Generation() uint64 { return 0 }

func (i *Image) Environ() []string {
	return []string{"PATH=" + host.SystemPath, "HOME=/root", "USER=root", "LOGNAME=root", "SHELL=/bin/bash", "LANG=C.UTF-8"}
}

// A command without an answer in the profile gets a guess.
func (i *Image) Probe(_ context.Context, command host.Command) (host.Result, error) {
	line := commandLine(command.Argv)
	for _, answer := range slices.Backward(i.profile.Commands) {
		if answer.matches(line) {
			result := host.Result{Status: answer.Status, Stdout: answer.Stdout, Stderr: answer.Stderr}
			if command.MergeStderr {
				result.Stdout, result.Stderr = result.Stdout+result.Stderr, ""
			}
			return result, nil
		}
	}
	i.Guess(Guess{NoAnswer, line})
	guess := *cmp.Or(i.profile.Guess, &host.Result{})
	guess.Guessed = true
	return guess, nil
}

// commandLine returns a command as its author wrote it: a shell's script, or else the words.
func commandLine(argv []string) string {
	if len(argv) == 3 && strings.HasSuffix(argv[0], "sh") && argv[1] == "-c" {
		return strings.TrimSpace(argv[2])
	}
	return strings.Join(argv, " ")
}

func (i *Image) Download(context.Context, host.Download) (host.Content, error) {
	return nil, host.ErrDeferred
}

func (i *Image) Query(context.Context, host.Request) (host.Response, error) {
	return host.Response{}, host.ErrDeferred
}
