package host

import (
	"context"
	"slices"
	"strings"
)

// UnitDirs returns the folders of unit files, the strongest first.
func UnitDirs() []Path {
	return []Path{"/etc/systemd/system", "/run/systemd/system", "/usr/local/lib/systemd/system", "/lib/systemd/system", "/usr/lib/systemd/system"}
}

// UnitFiles lists the units that have a file, sorted.
func UnitFiles(files FileView) []UnitName {
	var names []UnitName
	for _, dir := range UnitDirs() {
		members, _ := files.ReadDir(dir)
		for _, member := range members {
			if name := UnitNamed(member.Name); string(name) == member.Name {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// UnitOnDisk describes a unit by its files alone, as systemd will find it on its next reload.
func UnitOnDisk(files FileView, name UnitName) Unit {
	if !name.Valid() {
		return Unit{}
	}
	for _, file := range unitCandidates(name) {
		if info, err := files.Lstat(file); err == nil {
			return Unit{Exists: true, File: file, Masked: info.Target == "/dev/null", Boot: ReadInstall(files, name).boot(files)}
		}
	}
	info, err := files.Stat(Path("/etc/init.d").Join(name.Short()))
	return Unit{Exists: err == nil && info.Kind == File && info.Mode&0o100 != 0}
}

// unitCandidates lists where a unit's file can lie, the strongest first.
func unitCandidates(name UnitName) (files []Path) {
	for _, owner := range []UnitName{name, name.Template()} {
		for _, dir := range UnitDirs() {
			if owner != "" {
				files = append(files, dir.Join(string(owner)))
			}
		}
	}
	return files
}

// UnitInstall is a unit's section [Install], with its drop-ins.
type UnitInstall struct {
	// Known is false for a unit without a file, or one that is masked for good.
	Known bool
	// Links are those that enabling makes.
	Links []Path
	// Also names the units that are enabled and disabled with this one.
	Also []UnitName
}

// ReadInstall looks past a mask that the next boot lacks.
func ReadInstall(files FileView, name UnitName) UnitInstall {
	candidates := unitCandidates(name)
	found := slices.IndexFunc(candidates, func(file Path) bool {
		info, err := files.Lstat(file)
		return err == nil && (file != name.MaskLink(true) || info.Target != "/dev/null")
	})
	if found < 0 {
		return UnitInstall{}
	}
	text, _ := ReadFile(files, candidates[found])
	if len(text) == 0 {
		return UnitInstall{}
	}
	settings := installSettings{}
	settings.read(string(text))
	for _, file := range DropIns(files, name) {
		text, _ := ReadFile(files, file)
		settings.read(string(text))
	}
	return settings.of(name)
}

func (i UnitInstall) boot(files FileView) Boot {
	if i.Known && len(i.Links) == 0 {
		return Static
	}
	for _, link := range i.Links {
		if info, _ := files.Lstat(link); info.Kind == Symlink {
			return Enabled
		}
	}
	return Disabled
}

type installSettings map[string][]string

// read adds a file's settings. An empty one clears its list.
func (s installSettings) read(text string) {
	inside := false
	for line := range strings.Lines(strings.ReplaceAll(text, "\\\n", " ")) {
		key, list, _ := strings.Cut(line, "=")
		key = strings.TrimSpace(key)
		switch {
		case strings.HasPrefix(key, "["):
			inside = key == "[Install]"
		case inside && strings.TrimSpace(list) == "":
			delete(s, key)
		case inside:
			s[key] = append(s[key], strings.Fields(list)...)
		}
	}
}

func (s installSettings) of(name UnitName) UnitInstall {
	const config = Path("/etc/systemd/system")
	stem := strings.TrimSuffix(string(name), name.Type())
	prefix, instance, _ := strings.Cut(stem, "@")
	specifiers := strings.NewReplacer("%n", string(name), "%N", stem, "%p", prefix, "%i", instance)
	install := UnitInstall{Known: true}
	for _, rule := range [][2]string{{"WantedBy", ".wants"}, {"RequiredBy", ".requires"}, {"UpheldBy", ".upholds"}} {
		for _, target := range s[rule[0]] {
			install.Links = append(install.Links, config.Join(specifiers.Replace(target)+rule[1]).Join(string(name)))
		}
	}
	for _, alias := range s["Alias"] {
		install.Links = append(install.Links, config.Join(specifiers.Replace(alias)))
	}
	for _, also := range s["Also"] {
		install.Also = append(install.Also, UnitName(specifiers.Replace(also)))
	}
	return install
}

// Companions lists the units that enabling or disabling one also acts on, through any chain of Also=.
func Companions(files FileView, name UnitName) []UnitName {
	all := []UnitName{name}
	for i := 0; i < len(all); i++ {
		for _, also := range ReadInstall(files, all[i]).Also {
			if also.Valid() && !slices.Contains(all, also) {
				all = append(all, also)
			}
		}
	}
	return all[1:]
}

// BootDiffers reports whether enabling a unit, or else disabling it, would change what starts at boot.
// A unit without a switch of its own goes by those of its companions.
func BootDiffers(ctx context.Context, view View, name UnitName, enable bool) (bool, error) {
	unit, err := view.Unit(ctx, name)
	if err != nil {
		return false, err
	}
	if unit.Boot != Static {
		return enable != (unit.Boot == Enabled), nil
	}
	for _, companion := range Companions(view, name) {
		other, err := view.Unit(ctx, companion)
		if err != nil {
			return false, err
		}
		if other.Exists && !other.Masked && other.Boot != Static && enable != (other.Boot == Enabled) {
			return true, nil
		}
	}
	return false, nil
}

// DropIns finds the files that extend a unit with these names, in the order in which they apply. Of those with
// one base name, the strongest counts.
func DropIns(files FileView, names ...UnitName) []Path {
	var owners []string
	for _, name := range names {
		owners = append(owners, dropInOwners(name)...)
	}
	var found []Path
	seen := map[string]bool{}
	for _, dir := range UnitDirs() {
		if _, err := files.Stat(dir); err != nil {
			continue // most machines lack some, and each has several folders to ask for
		}
		for _, owner := range owners {
			folder := dir.Join(owner + ".d")
			members, _ := files.ReadDir(folder)
			for _, member := range members {
				if strings.HasSuffix(member.Name, ".conf") && member.Name[0] != '.' && !seen[member.Name] {
					seen[member.Name] = true
					found = append(found, folder.Join(member.Name))
				}
			}
		}
	}
	slices.SortFunc(found, func(a, b Path) int { return strings.Compare(a.Base(), b.Base()) })
	return found
}

// dropInOwners lists the names whose .d folders apply to a unit, as systemd.unit(5) has them:
// for a-b@c.service, itself, a-b@.service, a-.service and service.
func dropInOwners(name UnitName) []string {
	owners := []string{string(name)}
	if template := name.Template(); template != "" {
		owners = append(owners, string(template))
	}
	prefix, _, _ := strings.Cut(string(name), "@")
	for dash := strings.LastIndexByte(prefix, '-'); dash > 0; dash = strings.LastIndexByte(prefix[:dash], '-') {
		owners = append(owners, prefix[:dash+1]+name.Type())
	}
	return append(owners, strings.TrimPrefix(name.Type(), "."))
}
