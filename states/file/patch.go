package file

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/py/shellwords"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/file"
	"gosalt/states"
)

type Patch struct {
	Name file.Name `salt:"name,required" doc:"The file or directory to patch. The node needs the program patch."`
	cp.Source
	cp.Templating
	Options    PatchOptions `salt:"options" doc:"More options of patch, such as --fuzz=0."`
	RejectFile *host.Path   `salt:"reject_file" doc:"Where to save the hunks that do not fit."`
	Strip      *int         `salt:"strip" doc:"For a directory, how many leading steps to take off the paths in the patch."`
	Patched    PatchedHash  `salt:"hash" doc:"The digest of the file once it is patched. A file that has it is left alone."`

	_ args.Inert `salt:"dry_run_first|env"`
}

// PatchedHash is how Salt told an applied patch until 2019. It may also be written algorithm:hex.
type PatchedHash host.Digest

func (p *PatchedHash) DecodeArg(given value.Value) error {
	if !value.Truth(given) {
		return nil
	}
	digest, err := cp.ParseDigest(strings.Replace(value.Text(given), ":", "=", 1))
	*p = PatchedHash(digest)
	return err
}

func (p PatchedHash) fits(view host.View, name file.Name) bool {
	at, err := name.On(view)
	if err != nil || p.Hex == "" {
		return false
	}
	actual, err := file.HashOf(view, at, p.Algorithm)
	return err == nil && actual == p.Hex
}

// PatchOptions are words for the command line of patch.
type PatchOptions []string

func (o *PatchOptions) DecodeArg(given value.Value) (err error) {
	if !value.Truth(given) {
		return nil
	}
	if *o, err = shellwords.Split(value.Text(given)); err != nil {
		return err
	}
	// These would undo the dry run, or the telling of a patch that has been applied.
	own := []string{"-N", "--forward", "-r", "--rej", "-o", "--out", "-R", "--rev", "-f", "--force", "--dry"}
	for _, word := range *o {
		if word == "--" || slices.ContainsFunc(own, func(start string) bool { return strings.HasPrefix(word, start) }) {
			return fmt.Errorf("the option %s is not allowed", word)
		}
	}
	return nil
}

func (p *Patch) Validate() error {
	if !p.Given() {
		return errors.New("give the patch as source")
	}
	return nil
}

const alreadyPatched = "Patch was already applied"

// patching is a patch, and what it is for.
type patching struct {
	text   string
	target host.Path
	// words choose the target and hold the state's options.
	words []string
}

func (p patching) command(options ...string) host.Command {
	command := tool.Command(slices.Concat([]string{"patch", "--no-backup-if-mismatch"}, options, p.words)...)
	command.Stdin = p.text
	return command
}

func (p *Patch) prepare(ctx context.Context, env *states.Env) (patching, error) {
	source := p.Source
	source.TrustRoots = true
	found, err := source.Resolve(ctx, env.Env, "")
	if err != nil {
		return patching{}, err
	}
	content, err := p.Render(ctx, found, nil)
	if err != nil {
		return patching{}, err
	}
	text, err := host.ReadAll(content)
	if err != nil {
		return patching{}, err
	}
	target, err := p.Name.Resolve(env.View())
	if err != nil {
		return patching{}, err
	}
	info, err := host.OrAbsent(env.View().Stat(target))
	work := patching{text: string(text), target: target}
	switch {
	case err != nil:
		return patching{}, err
	case info.Kind == host.Absent:
		return patching{}, host.Missing("%s does not exist", p.Name)
	case info.Kind != host.Dir:
		work.words = slices.Concat(p.Options, []string{string(target)})
		return work, onDisk(ctx, env.View(), target)
	case p.Strip != nil:
		work.words = []string{"--strip=" + strconv.Itoa(*p.Strip)}
	}
	work.words = slices.Concat(work.words, p.Options, []string{"--directory=" + string(target)})
	return work, nil
}

// onDisk fails in a preview whose earlier states have changed a file, since patch would read the old one.
func onDisk(ctx context.Context, view host.View, at host.Path) error {
	if view.RunMode().IsReal() {
		return nil
	}
	data, err := host.ReadFile(view, at)
	if err != nil {
		return err
	}
	compare := tool.Command("cmp", "-s", "-", string(at))
	compare.Stdin = string(data)
	if _, err := tool.Ask(ctx, view, compare); err != nil {
		return fmt.Errorf("patch cannot read %s as it will be, so %w", at, host.ErrDeferred)
	}
	return nil
}

func (p *Patch) Plan(ctx context.Context, env *states.Env) (states.Plan, error) {
	if p.Patched.fits(env.View(), p.Name) {
		return states.Unchanged(alreadyPatched), nil
	}
	preview := states.Report{Comment: "The patch would be applied"}
	work, err := p.prepare(ctx, env)
	if errors.Is(err, host.ErrDeferred) {
		return states.Plan{}, err // the file may have the patch by then
	}
	if err != nil {
		return states.Blocked(preview, err)
	}
	said, err := tool.Ask(ctx, env.View(), work.command("--dry-run", "--forward", "--batch"))
	if tool.Exited(err, 1) {
		return p.planMisfit(ctx, env.View(), work, said)
	}
	if err != nil {
		return states.Blocked(preview, err)
	}
	preview.Changes = patchChanges(said)
	return states.Plan{Preview: preview, Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		host.KeepPaths(ctx, h, work.target)
		said, err := tool.Run(ctx, h, work.command("--forward", "--batch", "--reject-file=-"))
		if err != nil {
			return states.Report{}, err
		}
		return states.Report{Comment: "Patch successfully applied", Changes: patchChanges(said)}, nil
	}}, nil
}

// planMisfit tells a patch that has been applied, and so can be reversed, from one that does not fit.
func (p *Patch) planMisfit(ctx context.Context, view host.View, work patching, said string) (states.Plan, error) {
	_, err := tool.Ask(ctx, view, work.command("--dry-run", "--reverse", "--force"))
	if err == nil {
		return states.Unchanged(alreadyPatched), nil
	}
	misfit := fmt.Errorf("Patch would not apply cleanly, no changes made.\n%s", said)
	if p.RejectFile == nil || !view.RunMode().IsReal() {
		return states.Plan{}, misfit
	}
	return states.Plan{Apply: func(ctx context.Context, h host.Host) (states.Report, error) {
		host.KeepPaths(ctx, h, *p.RejectFile)
		_, err := tool.Run(ctx, h, work.command("--forward", "--batch", "--output=-", "--reject-file="+string(*p.RejectFile)))
		if !tool.Exited(err, 1) {
			return states.Report{}, errors.Join(misfit, err)
		}
		return states.Report{}, fmt.Errorf("%w -- saving rejects to file %s", misfit, *p.RejectFile)
	}}, nil
}

func patchChanges(said string) *value.Dict {
	return value.NewDict().With("retcode", value.Int(0)).With("stdout", value.Str(said)).With("stderr", value.Str(""))
}
