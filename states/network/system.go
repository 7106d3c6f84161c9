package network

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/value"
	"gosalt/modules"
	"gosalt/modules/file"
	"gosalt/modules/kit/sysconf"
	"gosalt/states"
	"gosalt/states/kit/step"
)

const kernelHostname host.Path = "/proc/sys/kernel/hostname"

type System struct {
	Name          string     `salt:"name,required" doc:"Any name."`
	Enabled       Switch     `salt:"enabled" doc:"Configure the interfaces at boot."`
	Hostname      Line       `salt:"hostname" doc:"The name for /etc/hostname. What follows its first dot is the resolver's domain."`
	Search        Line       `salt:"search" doc:"The domains that the resolver searches, as words or a list."`
	ApplyHostname bool       `salt:"apply_hostname" doc:"Also rename the running machine, and its entries in /etc/hosts."`
	_             args.Inert `salt:"require_reboot|gateway|gatewaydev|nozeroconf|nisdomain|retain_settings|networking"`
}

func (s System) Validate() error {
	name := string(s.Hostname)
	if strings.ContainsFunc(name, func(c rune) bool { return !isNameRune(c) }) || strings.IndexAny(name, "-.") == 0 {
		return fmt.Errorf("hostname: %q is not a host name", name)
	}
	if s.ApplyHostname && name == "" {
		return errors.New("apply_hostname needs a hostname")
	}
	return nil
}

// words is a line of a file of settings, up to its comment.
type words []string

func parseWords(line string) words {
	line, _, _ = strings.Cut(line, "#")
	return strings.Fields(strings.NewReplacer("=", " ", `"`, "", "'", "").Replace(line))
}

type settings = sysconf.Table[words]

func keyed(key string) func(*words) bool {
	return func(line *words) bool { return len(*line) > 0 && (*line)[0] == key }
}

// setting returns the last value of a key.
func setting(table *settings, key string) string {
	lines := table.Select(keyed(key))
	if len(lines) == 0 {
		return ""
	}
	return strings.Join(lines[len(lines)-1][1:], " ")
}

// put replaces the lines of a key. One that is new goes in at the number fresh.
func put(table *settings, key, line string, fresh int) {
	if at := table.Index(keyed(key)); at >= 0 {
		fresh = at
	}
	table.Delete(keyed(key))
	table.Splice(fresh, fresh, line)
}

func (s System) Plan(_ context.Context, env *states.Env) (states.Plan, error) {
	boot, errBoot := sysconf.Read(env.Env, "/etc/default/networking", parseWords)
	static, errStatic := sysconf.Read(env.Env, "/etc/hostname", parseWords)
	resolver, errResolver := sysconf.Read(env.Env, "/etc/resolv.conf", parseWords)
	hosts, errHosts := sysconf.Read(env.Env, "/etc/hosts", parseWords)
	if err := cmp.Or(needDebian(env), errBoot, errStatic, errResolver, errHosts); err != nil {
		return states.Plan{}, err
	}
	configure := map[Switch]string{"on": "yes", "off": "no"}[s.Enabled]
	if configure != "" && configure != cmp.Or(setting(boot, "CONFIGURE_INTERFACES"), "yes") {
		put(boot, "CONFIGURE_INTERFACES", "CONFIGURE_INTERFACES="+configure, len(boot.Lines))
	}
	s.editResolver(resolver)
	name := s.editName(static)
	var sequence step.Sequence
	if running := runningName(env.View()); s.ApplyHostname && !s.isNamed(running) {
		renameHost(hosts, running, name)
		sequence.Add("The machine would be renamed to "+name+".", "Renamed the machine to "+name+".",
			"hostname", modules.OldAndNew(value.Str(running), value.Str(name)), rename(name))
	}
	var saves step.Sequence
	for _, table := range []*settings{boot, static, resolver, hosts} {
		if table.Edited() {
			path := string(table.Path)
			saves.Add(path+" is set to be updated.", path+" updated.",
				path, value.Str(file.TextDiff(table.Text, table.String())), step.Writing(table.SaveWithParents))
		}
	}
	if len(saves)+len(sequence) == 0 {
		return states.Unchanged("Global network settings are up to date."), nil
	}
	return append(saves, sequence...).Plan("\n"), nil
}

// editResolver puts search after domain, since the resolver heeds only the later of the two.
func (s System) editResolver(resolver *settings) {
	if _, domain, _ := strings.Cut(string(s.Hostname), "."); domain != "" && domain != setting(resolver, "domain") {
		put(resolver, "domain", "domain "+domain, 0)
	}
	search := strings.Join(strings.Fields(string(s.Search)), " ")
	if search != "" && search != setting(resolver, "search") {
		put(resolver, "search", "search "+search, resolver.Index(keyed("domain"))+1)
	}
}

func (s System) shortName() string {
	short, _, _ := strings.Cut(string(s.Hostname), ".")
	return short
}

func (s System) isNamed(name string) bool { return name == string(s.Hostname) || name == s.shortName() }

// editName returns the name that the machine has at its next boot.
func (s System) editName(static *settings) string {
	name := strings.Join(slices.Concat(static.Select(func(*words) bool { return true })...), " ")
	if s.Hostname == "" || s.isNamed(name) {
		return name
	}
	name = s.shortName()
	if s.ApplyHostname {
		name = string(s.Hostname)
	}
	static.Splice(0, len(static.Lines), name)
	return name
}

// runningName reads the kernel's file, in which a preview sees an earlier state's change.
func runningName(view host.View) string {
	name, err := host.ReadFile(view, kernelHostname)
	if err != nil {
		return view.System().Hostname
	}
	return strings.TrimSpace(string(name))
}

func renameHost(hosts *settings, old, name string) {
	for i, line := range hosts.Lines {
		at := slices.Index(line.Entry, old)
		if at < 1 || old == "localhost" || slices.Contains(line.Entry, name) {
			continue
		}
		renamed := strings.Join(slices.Replace(slices.Clone(line.Entry), at, at+1, name), "\t")
		if _, comment, found := strings.Cut(line.Text, "#"); found {
			renamed += " #" + comment
		}
		hosts.Splice(i, i+1, renamed)
	}
}

func rename(name string) step.Action {
	return func(ctx context.Context, h host.Host) error {
		keepHostname(ctx, h)
		foresee := func() error { return sysconf.Put(h, kernelHostname, name+"\n") }
		_, err := tool.RunOrForesee(ctx, host.Foreseeing(h), tool.Command("hostname", name), foresee)
		return err
	}
}
