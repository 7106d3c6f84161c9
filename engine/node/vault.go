package node

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/minion/vault"
	"gosalt/internal/source/fileroots"
	"gosalt/internal/value"
)

func vaultOf(site *Site, machine host.View, options Options) vault.Source {
	switch {
	case options.Vault != nil:
		return options.Vault
	case machine.RunMode().IsOffline():
		return vault.Simulated{}
	}
	return site.Vault
}

// checkVault fails if Vault cannot be asked, and a state may ask it once the run has begun to change things.
// Any other job must run without it: it may be the one that sets Vault up.
func (n *Node) checkVault(ctx context.Context, job *engine.Job) error {
	if !value.Truth(n.Env.Config.Vault) || n.Host().RunMode().IsOffline() {
		return nil
	}
	signs := []string{"read_secret", "list_secrets", "sdb://", "sdb.get"}
	if strings.Contains(value.Repr(n.Env.Pillar)+value.Repr(n.Env.Config.Others), "'sdb://") {
		signs = append(signs, "config.get", "config.option")
	}
	for _, chunk := range job.Chunks() {
		text := value.Repr(chunk.Arguments) + chunk.Name + n.templatesOf(chunk)
		if slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) }) {
			_, err := n.Env.AskVault(ctx, vault.Question{Action: vault.Check})
			return diag.Each(err, func(fault *diag.Error) {
				fault.Pos = fault.Pos.Or(chunk.Pos)
				fault.Notes = append(slices.Clip(fault.Notes), "the state "+chunk.ID+" may ask Vault when it runs, so nothing was changed")
			})
		}
	}
	return nil
}

// templatesOf joins the texts that a state renders from the roots. The state itself reports one that is missing.
func (n *Node) templatesOf(chunk *low.Chunk) string {
	if !value.Truth(chunk.Arguments.Field("template")) {
		return ""
	}
	var urls []string
	_ = args.Decode(&urls, cmp.Or[value.Value](chunk.Arguments.Field("source"), value.Str(chunk.Name)))
	var joined strings.Builder
	for _, url := range urls {
		env, relative, inRoots := fileroots.ParseURL(url, chunk.Env)
		if !inRoots {
			continue
		}
		files, _ := n.Env.Files.List(env, relative)
		if file, err := n.Env.Files.Find(env, relative); err == nil {
			files = []*fileroots.File{file}
		}
		for _, file := range files {
			if source, err := file.Source(); err == nil {
				joined.WriteString(source.Text)
			}
		}
	}
	return joined.String()
}
