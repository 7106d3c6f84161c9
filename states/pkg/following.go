package pkg

import (
	"context"
	"slices"

	"gosalt/internal/host"
	"gosalt/modules/pkg"
	"gosalt/states"
)

// later names what the run's further states lack, beyond the targets.
func later(env *states.Env, db *host.PackageDB, transaction host.Transaction) (names []string) {
	for state := range env.Later() {
		if other, ok := state.(interface {
			missing(*host.PackageDB) []string
		}); ok {
			names = append(names, slices.DeleteFunc(other.missing(db), transaction.Names)...)
		}
	}
	return names
}

// maxFollowing bounds the look ahead, which a state with a script would have to make again.
const maxFollowing = 50

// joinFollowing adds the installations of the next states, as far as the machine will be the same for it.
func (b *batch) joinFollowing(ctx context.Context, env *states.Env, h host.Host, first pkg.Request, own host.Transaction) joint {
	together := joint{Transaction: own}
	if b.failed[env.ID] || !isJoinable(first, own) {
		return together
	}
	installations := []host.Transaction{own}
	for state := range env.Following() {
		next, ok := state.(interface{ request() pkg.Request })
		if !ok || !sameOptions(first, next.request()) || len(installations) > maxFollowing {
			break
		}
		work, err := next.request().Resolve(ctx, env.Env, host.RefreshOnce)
		if err != nil || work.Refused != nil || !isJoinable(next.request(), work.Transaction) {
			break
		}
		if len(work.Targets) > 0 {
			installations = append(installations, work.Transaction)
		}
	}
	if len(installations) == 1 {
		return together
	}
	shares := h.Shares(ctx, installations)
	together.Targets = slices.Clone(own.Targets)
	taken := map[string]bool{}
	for i, share := range shares {
		for _, target := range installations[i].Targets {
			// What an earlier state brings along stays marked as a dependency.
			if !together.Names(target.Name) && !taken[target.Name] {
				together.Targets = append(together.Targets, target)
				together.extra = append(together.extra, advance{target: target, share: share, takesRest: i == len(shares)-1})
			}
		}
		for _, name := range share {
			taken[name] = true
		}
	}
	together.taken = taken
	return together
}

// isJoinable holds for plain installations of real packages, at the versions that apt would choose.
func isJoinable(request pkg.Request, transaction host.Transaction) bool {
	specs, _ := request.Specs(nil) // they have been resolved
	if slices.ContainsFunc(specs, func(spec pkg.Spec) bool { return !spec.Version.Any() }) {
		return false
	}
	isOdd := func(target host.PackageTarget) bool { return target.File != nil || target.Version == "" }
	return request.Holding == nil && !transaction.Reinstall && !transaction.DownloadOnly &&
		!transaction.ChangeHeld && !transaction.AllowDowngrades && !slices.ContainsFunc(transaction.Targets, isOdd)
}
