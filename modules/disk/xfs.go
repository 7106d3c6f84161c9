package disk

import (
	"context"
	"strings"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
)

type xfsInfoCall struct{ on }

func (c xfsInfoCall) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return geometry(ask(ctx, h, "xfs_info", string(c.Device)))
}

type xfsMakeCall struct {
	on
	Label    string `salt:"label" doc:"The file system's label."`
	Sector   string `salt:"ssize" doc:"The options of -s, such as size=4096."`
	NoForce  bool   `salt:"noforce" doc:"Refuse a device that holds anything. By default it is overwritten, as in Salt."`
	Block    string `salt:"bso" doc:"The options of -b, as name=value with commas between."`
	Metadata string `salt:"gmo" doc:"The options of -m."`
	Inodes   string `salt:"ino" doc:"The options of -i."`
	Log      string `salt:"lso" doc:"The options of -l."`
	Realtime string `salt:"rso" doc:"The options of -r."`
	Naming   string `salt:"nmo" doc:"The options of -n."`
	Data     string `salt:"dso" doc:"The options of -d."`
}

func (c xfsMakeCall) Call(ctx context.Context, env *minion.Env, h host.Host) (value.Value, error) {
	device, err := Find(ctx, env.On(h), c.Device)
	if err != nil {
		return nil, err
	}
	argv := []string{"mkfs.xfs"}
	for _, option := range [][2]string{
		{"-L", c.Label}, {"-s", c.Sector}, {"-b", c.Block}, {"-m", c.Metadata}, {"-i", c.Inodes},
		{"-l", c.Log}, {"-r", c.Realtime}, {"-n", c.Naming}, {"-d", c.Data},
	} {
		if option[1] != "" {
			argv = append(argv, option[:]...)
		}
	}
	if !c.NoForce {
		argv = append(argv, "-f")
	}
	return geometry(device.Becomes(ctx, h, command(append(argv, string(device.Path))...), "xfs"))
}

// geometry reads sections such as this, in which a word without = belongs to the value before it:
//
//	log      =internal log           bsize=4096   blocks=16384, version=2
//	         =                       sectsz=512   sunit=0 blks, lazy-count=1
func geometry(output string, err error) (value.Value, error) {
	if err != nil {
		return nil, err
	}
	sections := value.NewDict()
	current := value.NewDict()
	for line := range strings.Lines(output) {
		title, rest, found := strings.Cut(line, "=")
		title = strings.TrimSpace(title)
		if !found {
			continue
		}
		if title != "" {
			current = value.NewDict().With("section", value.Str(title))
			sections.With(title, current)
		}
		name := "section"
		var words []string
		for word := range strings.FieldsSeq(strings.ReplaceAll(rest, ",", " ")) {
			if key, text, isPair := strings.Cut(word, "="); isPair {
				name = key
				word = text
				words = nil
			}
			words = append(words, word)
			current.With(name, value.Str(strings.Join(words, " ")))
		}
	}
	return sections, nil
}
