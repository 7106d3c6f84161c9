package image

import (
	"embed"
	"fmt"
	"strconv"
	"strings"
	"sync"

	"gosalt/internal/host"
)

//go:embed profiles
var profiles embed.FS

// builtins holds a function that builds each built-in profile's disk once, by name.
var builtins sync.Map

// Builtin returns a fresh server of debian, ubuntu, rocky or suse.
func Builtin(name string) (Profile, error) {
	var layers []string
	switch name {
	case "debian":
		layers = []string{"linux", "debian"}
	case "ubuntu":
		layers = []string{"linux", "debian", "ubuntu"}
	case "rocky", "suse":
		layers = []string{"linux", name}
	default:
		return Profile{}, fmt.Errorf("unknown system %q; use debian, ubuntu, rocky or suse", name)
	}
	build, _ := builtins.LoadOrStore(name, sync.OnceValues(func() (*disk, error) { return readLayers(layers) }))
	built, err := build.(func() (*disk, error))()
	return Profile{Name: name, disk: built}, err
}

func readLayers(layers []string) (*disk, error) {
	files := map[host.Path]File{}
	for _, layer := range layers {
		text, err := profiles.ReadFile("profiles/" + layer + ".txt")
		if err == nil {
			err = readLayer(string(text), files)
		}
		if err != nil {
			return nil, fmt.Errorf("the profile %s: %w", layer, err)
		}
	}
	built := (*disk)(nil).with(files)
	for path, entry := range built.entries {
		entry.standIn = true
		built.entries[path] = entry
	}
	return built, nil
}

// readLayer reads the format that profiles/linux.txt describes.
func readLayer(text string, files map[host.Path]File) error {
	for _, section := range strings.Split(text, "\n== ")[1:] {
		header, body, _ := strings.Cut(section, "\n")
		words := strings.Fields(header)
		mode, err := strconv.ParseUint(words[1], 8, 12)
		if err != nil {
			return err
		}
		file, path := File{Mode: host.Mode(mode), Dir: words[0] == "folders"}, host.Path(words[2])
		if words[0] == "file" || words[0] == "more" {
			file.Content = strings.TrimRight(body, "\n") + "\n"
			if words[0] == "more" {
				file.Content = files[path].Content + file.Content
			}
			files[path] = file
			continue
		}
		for member := range strings.FieldsSeq(body) {
			member, file.Target, _ = strings.Cut(member, "->")
			files[path.Join(member)] = file
		}
	}
	return nil
}
