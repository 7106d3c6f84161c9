package file

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/py/pattern"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

type Tidied struct {
	Name     file.Name `salt:"name,required" doc:"The directory to tidy."`
	Age      int       `salt:"age" doc:"Remove what is at least this many days old."`
	Matches  []string  `salt:"matches" default:".*" doc:"Remove only the names that start with a match of one of these regular expressions."`
	Rmdirs   bool      `salt:"rmdirs" doc:"Remove directories too, unless they hold something that is excluded or not yet due."`
	Size     ByteSize  `salt:"size" doc:"Remove what has at least this size, such as 4096, 10M or 1GB."`
	Exclude  []string  `salt:"exclude" doc:"Spare the names that start with a match of one of these regular expressions."`
	FullPath bool      `salt:"full_path_match" doc:"Match whole paths instead of names."`
	Clock    string    `salt:"time_comparison" default:"atime" doc:"The time that gives the age: atime, ctime or mtime."`
	Operator string    `salt:"age_size_logical_operator" default:"OR" doc:"If both age and size are given, whether AND or OR joins them."`
	Only     string    `salt:"age_size_only" doc:"Set to age or size to ignore the other."`
	Rmlinks  bool      `salt:"rmlinks" default:"true" doc:"Set to false to spare symbolic links."`

	_ args.Unsupported `salt:"followlinks"`
}

// ByteSize is a number of bytes. The units K and KiB are 1024, and KB is 1000.
type ByteSize int64

func (b *ByteSize) DecodeArg(given value.Value) error {
	text := strings.ToLower(strings.TrimSpace(value.Text(given)))
	digits := strings.TrimRight(text, " kmgtpeib")
	number, err := strconv.ParseFloat(digits, 64)
	base, power := 1024.0, 0
	if unit := strings.TrimSpace(text[len(digits):]); unit != "" && unit != "b" {
		power = strings.IndexByte("kmgtpe", unit[0]) + 1
		if power > 0 && unit[1:] == "b" {
			base = 1000
		} else if power == 0 || unit[1:] != "" && unit[1:] != "ib" {
			err = strconv.ErrSyntax
		}
	}
	number *= math.Pow(base, float64(power))
	if err != nil || !(number >= 0 && number < math.MaxInt64) {
		return fmt.Errorf("%s is not a size such as 4096, 10M or 1GB", value.Repr(given))
	}
	*b = ByteSize(number)
	return nil
}

// Salt falls back on a default, which then removes the wrong files.
func (t *Tidied) Validate() error {
	t.Clock = strings.ToLower(t.Clock)
	t.Operator = strings.ToUpper(t.Operator)
	t.Only = strings.ToLower(t.Only)
	for _, source := range slices.Concat(t.Matches, t.Exclude) {
		if _, err := pattern.Compile(source, 0); err != nil {
			return fmt.Errorf("%s is no regular expression: %w", source, err)
		}
	}
	switch {
	case t.Clock != "atime" && t.Clock != "ctime" && t.Clock != "mtime":
		return fmt.Errorf("time_comparison is %s, but must be atime, ctime or mtime", t.Clock)
	case t.Operator != "AND" && t.Operator != "OR":
		return fmt.Errorf("age_size_logical_operator is %s, but must be AND or OR", t.Operator)
	case t.Age < 0:
		return fmt.Errorf("age is %d, but cannot be negative", t.Age)
	case t.Only == "age" && t.Age == 0 && t.Size > 0, t.Only == "size" && t.Size == 0 && t.Age > 0:
		return fmt.Errorf("age_size_only is %s, which is not given, so that every file would be removed", t.Only)
	case t.Only != "" && t.Only != "age" && t.Only != "size":
		return fmt.Errorf("age_size_only is %s, but must be age or size", t.Only)
	}
	return nil
}

func (t *Tidied) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	dir, err := t.Name.On(env.View())
	if err != nil {
		return states.Plan{}, err
	}
	paths, err := t.choose(env.View(), dir)
	if err != nil {
		return states.Plan{}, err
	}
	if len(paths) == 0 {
		return states.Unchanged("Nothing to remove from directory %s", dir), nil
	}
	var steps file.Steps
	for _, at := range paths {
		steps.Remove(at)
	}
	changes := value.NewDict().With("removed", value.Strings(paths))
	return planSteps(
		states.Report{Comment: fmt.Sprintf("%s is set for tidy", dir), Changes: changes},
		states.Report{Comment: fmt.Sprintf("Removed %d files or directories from directory %s", len(steps), dir), Changes: changes},
		steps), nil
}

// stamp returns the time that gives the age.
func (t *Tidied) stamp(info host.Info) time.Time {
	switch t.Clock {
	case "atime":
		return info.AccessTime
	case "ctime":
		return info.ChangeTime
	}
	return info.ModTime
}

// choose returns the paths to remove, members before their folder. A folder stays while it holds something
// that is excluded or not yet due, since its own time says nothing of theirs.
func (t *Tidied) choose(view host.View, dir host.Path) ([]host.Path, error) {
	var paths []host.Path
	keep := spared{}
	err := file.Walk(view, dir, func(member file.Member) error {
		name := member.Name
		if t.FullPath {
			name = string(member.Path)
		}
		matched, matchErr := file.StartsWithAny(t.Matches, name)
		excluded, err := file.StartsWithAny(t.Exclude, name)
		if excluded || !t.isDue(member.Info) || member.Kind == host.Dir && !t.Rmdirs || member.Kind == host.Symlink && !t.Rmlinks {
			keep.add(member.Path, false)
		} else if matched {
			paths = append(paths, member.Path)
		}
		return cmp.Or(matchErr, err)
	})
	slices.Reverse(paths)
	return slices.DeleteFunc(paths, func(at host.Path) bool {
		_, kept := keep[at]
		return kept
	}), err
}

// isDue judges age and size. One that is not given has no say: in Salt every file has the default size of
// at least 0, so that an age alone removes new files too.
func (t *Tidied) isDue(info host.Info) bool {
	var verdicts []bool
	if t.Age > 0 && t.Only != "size" {
		year, month, day := time.Now().Date()
		verdicts = append(verdicts, t.stamp(info).Before(time.Date(year, month, day-t.Age+1, 0, 0, 0, 0, time.Local)))
	}
	if t.Size > 0 && t.Only != "age" {
		verdicts = append(verdicts, info.Kind == host.File && info.Size >= int64(t.Size))
	}
	return !slices.Contains(verdicts, false) || t.Operator == "OR" && slices.Contains(verdicts, true)
}
