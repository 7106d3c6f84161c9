package check

import (
	"cmp"
	"context"
	"path"
	"slices"
	"strings"

	"gosalt/engine"
	"gosalt/engine/low"
	"gosalt/internal/args"
	"gosalt/internal/diag"
	"gosalt/internal/host"
	"gosalt/internal/jinja"
	"gosalt/internal/value"
	"gosalt/modules/file"
	"gosalt/states"
)

// lintFiles warns of files that are written without a fault, but not as their author needs them.
func (t *trial) lintFiles(ctx context.Context) {
	var services []engine.Decoded
	for _, chunk := range t.Job.Chunks() {
		if state := t.Job.Decoded(chunk); serviceOf(state) != "" {
			services = append(services, state)
		}
	}
	for _, chunk := range t.Job.Chunks() {
		state := t.Job.Decoded(chunk)
		writer, writes := state.State.(states.Writer)
		if !writes {
			continue
		}
		for _, content := range writer.Writes(ctx, t.StateEnv(state)) {
			t.lintVerbatim(state, content)
			t.lintPrivateKey(state, content)
			t.lintProgram(state, content)
			t.lintUnwatched(state, content.Path, services)
		}
	}
}

// lintVerbatim warns of a source that is copied as it is, although its tags are meant for Salt.
func (t *trial) lintVerbatim(state engine.Decoded, content states.Content) {
	if content.Templated || content.Text == nil || isForSalt(string(content.Path)) {
		return
	}
	source := content.Text()
	if source == nil || source.Name == "" || !strings.Contains(source.Text, "{{") && !strings.Contains(source.Text, "{%") {
		return
	}
	for _, tag := range t.tags.of(source) {
		if t.isSaltTag(state, source, tag) {
			t.warn(UnrenderedJinja, state.Chunk, diag.Errorf(state.Place("source"), "%s gets the Jinja of %s as text", content.Path, source.Name).
				Note("add template: jinja; the first tag is at "+source.At(tag.Lines[0]).String()))
			return
		}
	}
}

// isForSalt reports whether a file is put where it will be a template itself.
func isForSalt(name string) bool {
	return isTemplateName(name) || path.Ext(name) == ".sls" || slices.ContainsFunc([]string{"salt", "pillar", "formula"}, func(word string) bool {
		return strings.Contains(path.Dir(name), word) && !strings.HasPrefix(name, "/etc/salt/m")
	})
}

func isTemplateName(name string) bool {
	return slices.Contains([]string{".j2", ".jinja", ".jinja2"}, path.Ext(name))
}

// isSaltTag tells Salt's tags from those of Go's templates, Ansible and the like.
func (t *trial) isSaltTag(state engine.Decoded, source *diag.Source, tag jinja.Tag) bool {
	if _, err := t.Env.Files.Find(t.Env.Saltenv, tag.Loads); tag.Loads != "" && tag.Keyword != "extends" && tag.Keyword != "include" && err == nil {
		return true
	}
	return isTemplateName(source.Name) || slices.ContainsFunc(tag.Reads, func(name jinja.Name) bool {
		isGiven := func(argument string) bool {
			variables, _ := state.Arguments.Field(argument).(*value.Dict)
			return variables.Field(name.Variable) != nil
		}
		isSalts := slices.Contains([]string{"pillar", "grains", "salt"}, name.Variable) && len(name.Steps) > 0
		return isSalts || isGiven("context") || isGiven("defaults")
	})
}

// lintPrivateKey goes by what the states declare, since the simulation may not have got as far as the file.
func (t *trial) lintPrivateKey(state engine.Decoded, content states.Content) {
	if !t.isPrivateKey(state, content) || state.Umask != nil || strings.Contains(string(content.Path), "/private/") {
		return
	}
	const othersRead, othersEnter = 0o004, 0o001
	if t.closes(string(content.Path), othersRead, "mode", "file_mode") || t.closes(state.Name, othersRead, "file_mode") {
		return
	}
	// A mode that is given to the file's own folder may also come from makedirs.
	isClosed := file.IsClosed(t.Host(), content.Path.Dir()) || t.closes(state.Name, othersEnter, "dir_mode")
	for dir := content.Path.Dir(); dir != "/" && dir != "."; dir = dir.Dir() {
		isClosed = isClosed || t.closes(string(dir), othersEnter, "mode", "dir_mode")
	}
	if !isClosed {
		t.warn(ReadableKey, state.Chunk, diag.Errorf(state.Place("mode"), "every user can read the private key %s", content.Path).
			Note("give it mode: 600, or 640 with a group"))
	}
}

// closes reports whether any state gives a path a mode without a bit, or one that is not known here.
func (t *trial) closes(name string, bit host.Mode, arguments ...string) bool {
	return slices.ContainsFunc(t.Job.Chunks(), func(chunk *low.Chunk) bool {
		return path.Clean(chunk.Name) == path.Clean(name) && slices.ContainsFunc(arguments, func(argument string) bool {
			var mode host.Mode
			given := chunk.Arguments.Field(argument)
			return !value.IsNone(given) && (args.Decode(&mode, given) != nil || mode&bit == 0)
		})
	})
}

// isPrivateKey also goes by the name in the pillar, as an encrypted value is not opened offline.
func (t *trial) isPrivateKey(state engine.Decoded, content states.Content) bool {
	if key, ok := state.Arguments.Field("contents_pillar").(value.Str); ok {
		last := plain(string(key[strings.LastIndex(string(key), ":")+1:]))
		isNamed := strings.HasSuffix(last, "privatekey") || strings.HasSuffix(last, "privkey")
		return isNamed || holdsPrivateKey(value.Text(value.OrNone(value.Lookup(t.Env.Pillar, string(key), ":"))))
	}
	return holdsPrivateKey(t.textOf(content))
}

// textOf returns what a file gets, or "" if that is not at hand.
func (t *trial) textOf(content states.Content) string {
	if content.Templated {
		return t.templates.texts[string(content.Path)]
	}
	if content.Text == nil {
		return ""
	}
	return cmp.Or(content.Text(), &diag.Source{}).Text
}

// holdsPrivateKey looks for a PEM block that starts a line, and has no passphrase.
func holdsPrivateKey(text string) bool {
	if !strings.Contains(text, "PRIVATE KEY-----") || strings.Contains(text, "ENCRYPTED") {
		return false
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "-----BEGIN ") && strings.HasSuffix(line, " PRIVATE KEY-----") {
			return true
		}
	}
	return false
}

// lintProgram warns of a script that is put where programs are looked for, with a mode that lets nobody run it.
func (t *trial) lintProgram(state engine.Decoded, content states.Content) {
	const anyoneRuns = 0o111
	folder := path.Base(string(content.Path.Dir()))
	if !slices.Contains([]string{"bin", "sbin", "cron.hourly", "cron.daily", "cron.weekly", "cron.monthly"}, folder) {
		return
	}
	var mode host.Mode
	given := state.Arguments.Field("mode")
	if value.IsNone(given) || args.Decode(&mode, given) != nil || mode&anyoneRuns != 0 {
		return
	}
	if strings.HasPrefix(t.textOf(content), "#!") {
		t.warn(NotExecutable, state.Chunk, diag.Errorf(state.Place("mode"), "nobody can run the script %s, as its mode is %s", content.Path, value.Text(given)))
	}
}

// serviceOf returns the service that a state keeps running, or "".
func serviceOf(state engine.Decoded) string {
	_, reacts := state.State.(states.Reactor)
	for _, thing := range states.Owned(state.State) {
		if reacts && thing.Kind == host.ServiceThing {
			return thing.Name
		}
	}
	return ""
}

// lintUnwatched warns of a service's configuration file to whose change nothing reacts.
func (t *trial) lintUnwatched(state engine.Decoded, name host.Path, services []engine.Decoded) {
	at := slices.IndexFunc(services, func(service engine.Decoded) bool { return configures(string(name), serviceOf(service)) })
	if at < 0 || sharing(state) == states.WithAnyone || t.has(UnwatchedConfig, state.Chunk) || len(t.broken) > 0 {
		return
	}
	// An SLS that is tried after its formula is not meant to run with that one's services.
	if t.Subject.Unreached && (t.Subject.Top != nil || len(t.Subject.SLS) > 1) {
		return
	}
	reacts := func(edge low.Edge) bool {
		return slices.Contains([]low.Kind{low.Watch, low.WatchAny, low.Listen, low.Onchanges, low.OnchangesAny, low.Prereq}, edge.Kind)
	}
	if !slices.ContainsFunc(state.Dependants, reacts) {
		service := services[at]
		t.warn(UnwatchedConfig, state.Chunk, diag.Errorf(state.Pos, "the service %s is not restarted when %s changes", serviceOf(service), name).
			Note("add watch_in, or a watch to '"+service.ID+"' at "+service.Pos.String()))
	}
}

// configures knows where a service's files lie by custom. A folder may hold a client's files too, as /etc/ssh does.
func configures(name, service string) bool {
	service, _, _ = strings.Cut(service, "@")
	below, inEtc := strings.CutPrefix(name, "/etc/")
	folder, inside, _ := strings.Cut(below, "/")
	extension := path.Ext(name)
	isConf := slices.Contains([]string{".conf", ".cfg", ".cnf"}, extension)
	isData := slices.Contains([]string{".ini", ".toml", ".yml", ".yaml", ".json"}, extension)
	switch stem := strings.TrimSuffix(path.Base(name), extension); {
	case !inEtc:
		return false
	case folder == "default", folder == "sysconfig":
		return inside == service
	case folder == "ssh":
		return (service == "ssh" || service == "sshd") && strings.HasPrefix(inside, "sshd_config")
	case inside == "":
		return stem == service && (isConf || isData)
	case folder != service && folder+"d" != service && folder != service+".d" && folder+"-server" != service:
		return false
	}
	return isConf || isData && !strings.Contains(inside, "/") || strings.HasPrefix(inside, "sites-enabled/")
}
