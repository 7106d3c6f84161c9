package file

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

type RetentionSchedule struct {
	Name   file.Name `salt:"name,required" doc:"The directory of the backups. What no rule retains is removed, be it a file or a directory."`
	Retain Retention `salt:"retain,required" doc:"How many to keep, or all, by most_recent, first_of_hour, first_of_day, first_of_week, first_of_month and first_of_year."`
	Format DatedName `salt:"strptime_format" doc:"The names, such as db-%Y-%m-%d.tar; others are left alone. Without it, every member counts, by the time of its last change."`

	_ args.Unsupported `salt:"timezone"`
}

// Retention holds, for each rule, the number of periods whose first backup stays.
type Retention map[string]int

// periods gives each rule the period that a moment lies in, as text that sorts by time.
func periods() map[string]func(time.Time) string {
	layout := func(layout string) func(time.Time) string {
		return func(moment time.Time) string { return moment.Format(layout) }
	}
	return map[string]func(time.Time) string{
		"most_recent":   func(moment time.Time) string { return moment.UTC().Format("20060102150405.000000000") },
		"first_of_hour": layout("2006010215"), "first_of_day": layout("20060102"),
		"first_of_month": layout("200601"), "first_of_year": layout("2006"),
		"first_of_week": func(moment time.Time) string {
			year, week := moment.ISOWeek()
			return fmt.Sprintf("%04d%02d", year, week)
		},
	}
}

func (r *Retention) DecodeArg(given value.Value) error {
	rules, ok := given.(*value.Dict)
	if !ok || rules.Len() == 0 {
		return args.Mismatch("a mapping with at least one rule", given)
	}
	*r = Retention{}
	for _, entry := range rules.Entries() {
		rule := value.Text(entry.Key)
		if periods()[rule] == nil {
			return diag.Errorf(entry.Pos, "unknown rule %s", rule).Suggest(rule, maps.Keys(periods()))
		}
		count := math.MaxInt32
		if entry.Value != value.Str("all") && (args.Decode(&count, entry.Value) != nil || count < 0) {
			return diag.Errorf(entry.Pos, "%s must be a number of backups, or all", rule)
		}
		if rule == "first_of_week" {
			count++ // Salt keeps one more, and what it would keep must stay
		}
		(*r)[rule] = count
	}
	return nil
}

// retains returns the moments to keep. Backups of the same moment stay or go together.
func (r Retention) retains(backups map[string]time.Time) map[int64]bool {
	kept := map[int64]bool{}
	for rule, count := range r {
		periodOf := periods()[rule]
		first := map[string]time.Time{}
		for _, moment := range backups {
			period := periodOf(moment)
			if earliest, seen := first[period]; !seen || moment.Before(earliest) {
				first[period] = moment
			}
		}
		sorted := slices.Sorted(maps.Keys(first))
		for _, period := range sorted[max(len(sorted)-count, 0):] {
			kept[first[period].UnixMicro()] = true
		}
	}
	return kept
}

func (r *RetentionSchedule) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	dir, err := r.Name.Resolve(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	if dir == "/" {
		return states.Plan{}, errors.New("refusing to thin out /")
	}
	members, err := env.View().ReadDir(dir)
	if err != nil {
		return states.Plan{}, err
	}
	backups := r.backups(members)
	kept := r.Retain.retains(backups)
	var retained, deleted, ignored []string
	var steps file.Steps
	for _, member := range slices.Backward(members) {
		switch moment, dated := backups[member.Name]; {
		case !dated:
			ignored = append(ignored, member.Name)
		case kept[moment.UnixMicro()]:
			retained = append(retained, member.Name)
		default:
			deleted = append(deleted, member.Name)
			steps.Remove(dir.Join(member.Name))
		}
	}
	done := fmt.Sprintf("%d backups were removed from %s.", len(deleted), r.Name)
	if len(deleted) == 0 {
		return states.Unchanged("%s", done), nil
	}
	changes := value.NewDict().With("retained", value.Strings(retained)).With("deleted", value.Strings(deleted)).
		With("ignored", value.Strings(ignored))
	preview := fmt.Sprintf("%d backups would have been removed from %s.", len(deleted), r.Name)
	return planSteps(
		states.Report{Comment: preview, Changes: changes},
		states.Report{Comment: done, Changes: changes},
		steps), nil
}

func (r *RetentionSchedule) backups(members []host.Info) map[string]time.Time {
	backups := map[string]time.Time{}
	for _, member := range members {
		if r.Format.pattern == nil {
			backups[member.Name] = member.ModTime
		} else if moment, dated := r.Format.Time(member.Name); dated {
			backups[member.Name] = moment
		}
	}
	return backups
}
