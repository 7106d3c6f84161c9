package file

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion/secret"
	"gosalt/internal/py/shellwords"
	"gosalt/modules/file"
)

// Check holds the arguments that test new content before it is put in place.
type Check struct {
	Commands []string `salt:"check_cmd" doc:"A command that gets the path of a temporary copy of the new content. If it fails, the file is left alone."`
	TmpDir   string   `salt:"tmp_dir" doc:"Where that copy is made; by default /tmp."`
	TmpExt   string   `salt:"tmp_ext" doc:"The ending of that copy's name, such as .conf."`
}

// run tries the commands on a private copy. The copy's place depends only on the user and the destination,
// so that the next run clears what a killed one left.
func (c *Check) run(ctx context.Context, h host.Host, destination host.Path, content host.Content, attrs host.Attrs, shown file.Disclosure) (err error) {
	parent, err := host.ParsePath(cmp.Or(c.TmpDir, "/tmp"))
	if err != nil {
		return fmt.Errorf("tmp_dir: %w", err)
	}
	uid, _ := h.Self()
	sum := sha256.Sum256([]byte(destination))
	place := parent.Join(fmt.Sprintf(".gosalt-check-%d-%x", uid, sum[:8]))
	candidate := place + host.Path(c.TmpExt)
	if c.TmpDir == "" {
		// Anyone can plant a name in /tmp, but not in a folder that was just made there.
		candidate = place.Join("file" + c.TmpExt)
	} else {
		place = candidate
	}
	if err := h.Remove(place); err != nil {
		return err
	}
	if place != candidate {
		if err := h.PutDir(place, host.Attrs{Mode: new(host.Mode(0o711))}); err != nil {
			return err
		}
	}
	defer func() { err = cmp.Or(h.Remove(place), err) }()
	// The copy lacks the protection of the destination's folders, so only its owner may read it.
	attrs.Mode = new(*cmp.Or(attrs.Mode, new(host.Mode(0o600))) & 0o700)
	if err := h.PutFile(candidate, content, attrs); err != nil {
		return err
	}
	for _, command := range c.Commands {
		result, err := runCheck(ctx, h, command, candidate)
		if err != nil {
			return err
		}
		if result.Status != 0 {
			return errors.New(strings.TrimSpace("check_cmd execution failed\n" + shownOutput(result.Stdout, content, shown)))
		}
	}
	return nil
}

func runCheck(ctx context.Context, h host.Host, command string, candidate host.Path) (host.Result, error) {
	argv, err := shellwords.Split(command)
	if err != nil || len(argv) == 0 {
		return host.Result{}, err
	}
	host.KeepNothing(ctx, h)
	return h.Run(ctx, host.Command{Argv: append(argv, string(candidate)), MergeStderr: true})
}

// shownOutput keeps a private file's content out of what a check says, which often quotes the bad line.
func shownOutput(output string, content host.Content, shown file.Disclosure) string {
	const maxSearched = 1 << 20
	if shown == file.AllText {
		return output
	}
	if content.Size() > maxSearched {
		return secret.Mask
	}
	private, err := host.ReadAll(content)
	if err != nil {
		return secret.Mask
	}
	return file.WithoutEchoes(output, string(private))
}
