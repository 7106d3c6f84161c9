package gitfs

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// repository reads the objects of one git folder.
type repository struct {
	ctx context.Context
	// locate are the options that lead git to it.
	locate []string

	mutex   sync.Mutex
	reader  *exec.Cmd
	ask     io.WriteCloser
	answers *bufio.Reader
}

func (r *repository) command(arguments ...string) *exec.Cmd {
	command := exec.CommandContext(r.ctx, "git", slices.Concat(r.locate, arguments)...)
	// A hook's variables would lead every call to the hook's own repository, and a partial clone would download.
	command.Env = append(slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return name == "GIT_DIR" || name == "GIT_WORK_TREE" || name == "GIT_INDEX_FILE"
	}), "GIT_NO_LAZY_FETCH=1", "GIT_OPTIONAL_LOCKS=0")
	return command
}

// explain puts git's own complaint in the place of its status.
func explain(err error) error {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && len(exit.Stderr) > 0 {
		return fmt.Errorf("git: %s", bytes.TrimSpace(bytes.TrimPrefix(exit.Stderr, []byte("fatal: "))))
	}
	return err
}

// output returns what git prints, without its final newline.
func (r *repository) output(arguments ...string) (string, error) {
	out, err := r.command(arguments...).Output()
	return strings.TrimSuffix(string(out), "\n"), explain(err)
}

// filter gives a command names, and returns its answers. Each of both is followed by end.
func (r *repository) filter(names []string, end string, arguments ...string) ([]string, error) {
	if len(names) == 0 {
		return nil, nil
	}
	command := r.command(arguments...)
	command.Stdin = strings.NewReader(strings.Join(names, end) + end)
	out, err := command.Output()
	return strings.Split(strings.TrimSuffix(string(out), end), end), explain(err)
}

// records is output for a command that ends each record with a zero byte.
func (r *repository) records(arguments ...string) ([]string, error) {
	out, err := r.output(arguments...)
	return strings.FieldsFunc(out, func(char rune) bool { return char == 0 }), err
}

// blob returns an object's content. One process serves all of them.
func (r *repository) blob(id string) ([]byte, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if r.reader == nil {
		if err := r.startReader(); err != nil {
			return nil, err
		}
	}
	if _, err := io.WriteString(r.ask, id+"\n"); err != nil {
		return nil, err
	}
	header, err := r.answers.ReadString('\n')
	size, malformed := strconv.Atoi(strings.TrimSpace(strings.TrimPrefix(header, id+" blob ")))
	if err != nil || malformed != nil {
		return nil, fmt.Errorf("git lacks the object %s", id)
	}
	content := make([]byte, size+1)
	_, err = io.ReadFull(r.answers, content)
	return content[:size], err
}

func (r *repository) startReader() error {
	reader := r.command("cat-file", "--batch")
	ask, errIn := reader.StdinPipe()
	answers, errOut := reader.StdoutPipe()
	if err := errors.Join(errIn, errOut); err != nil {
		return err
	}
	if err := reader.Start(); err != nil {
		return err
	}
	r.reader, r.ask, r.answers = reader, ask, bufio.NewReader(answers)
	return nil
}

func (r *repository) close() error {
	if r.reader == nil {
		return nil
	}
	return errors.Join(r.ask.Close(), r.reader.Wait())
}
