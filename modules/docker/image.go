package docker

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/cp"
	"gosalt/modules/kit/record"
)

// Reference is an image's name or ID.
type Reference string

func (r *Reference) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	if err != nil {
		return err
	}
	if !regexp.MustCompile(`^\w[\w./:@-]*$`).MatchString(text) || strings.HasSuffix(text, ":") {
		return fmt.Errorf("%q is no name of an image, such as nginx:1.27", text)
	}
	*r = Reference(text)
	return nil
}

// Key spells the name as the daemon lists it.
func (r Reference) Key() string {
	name := strings.TrimPrefix(strings.TrimPrefix(string(r), "index.docker.io/"), "docker.io/")
	if official, found := strings.CutPrefix(name, "library/"); found && !strings.Contains(official, "/") {
		name = official
	}
	name, digest, hasDigest := strings.Cut(name, "@")
	repository, tag := cutLast(name)
	if repository == "" || strings.Contains(tag, "/") {
		repository = name
		tag = "latest"
	}
	if hasDigest {
		return repository + "@" + digest
	}
	return repository + ":" + tag
}

// Image has no ID if only a simulation has it.
type Image struct {
	ID string `json:"id,omitempty"`
	// Settings are what its containers start from.
	Settings Settings `json:"settings,omitempty"`
}

// Images has an image under each of its tags and digests, or else under its ID.
func Images() record.Kind[Image] {
	return record.Kind[Image]{Name: "Docker image", List: listImages, Reverse: reverseImage}
}

func listImages(ctx context.Context, env *minion.Env) (map[string]Image, error) {
	const format = `{"Id":{{json .ID}},"Names":[{{json .RepoTags}},{{json .RepoDigests}}],"Config":{{json .Config}}}`
	objects, err := inspectAll(ctx, env.View(), "image", format)
	if err != nil {
		return nil, err
	}
	all := map[string]Image{}
	for _, object := range objects {
		image := Image{ID: textAt(object, "Id"), Settings: inspected(&Options{}, object)}
		names := plain(at(object, "Names"))
		if names == nil {
			all[image.ID] = image
		}
		for _, name := range names {
			all[Reference(name).Key()] = image
		}
	}
	return all, nil
}

// Find returns nil for an image that the machine lacks.
func (r Reference) Find(ctx context.Context, env *minion.Env) (*Image, error) {
	const shortID = 12
	found, err := Images().Find(ctx, env, r.Key())
	digits := strings.TrimPrefix(string(r), "sha256:")
	if found != nil || err != nil || len(digits) < shortID || strings.Trim(digits, "0123456789abcdef") != "" {
		return found, err
	}
	all, err := Images().All(ctx, env)
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if image := all[name]; strings.HasPrefix(image.ID, "sha256:"+digits) {
			return &image, nil
		}
	}
	return nil, err
}

// Obtain runs get, and returns the image as it then is. A simulation takes an old one to stay the same.
func (r Reference) Obtain(ctx context.Context, env *minion.Env, h host.Host, get Change) (Image, error) {
	old, err := r.Find(ctx, env.On(h))
	if err != nil {
		return Image{}, err
	}
	Images().Keep(ctx, env.On(h), h, r.Key(), &Image{})
	err = Images().Become(ctx, h, map[string]*Image{r.Key(): cmp.Or(old, &Image{})}, get)
	if err != nil {
		return Image{}, err
	}
	found, err := r.Find(ctx, env.On(h))
	if err != nil {
		return Image{}, err
	}
	if found == nil {
		return Image{}, fmt.Errorf("docker succeeded, but has no image %s", r)
	}
	return *found, nil
}

func (r Reference) Pull(ctx context.Context, h host.Host) error {
	return Do(ctx, h, "pull", "--quiet", string(r))
}

// Building holds the keywords of Salt's docker.build.
type Building struct {
	Arguments pairs `salt:"buildargs" doc:"Values for the file's ARG lines."`
	Cache     bool  `salt:"cache" default:"true" doc:"Set to false to build every layer anew."`

	_ args.Inert `salt:"rm|api_response"`
}

// Build takes dockerfile, which may be empty, from within folder.
func (r Reference) Build(folder host.Path, dockerfile string, how Building) Change {
	command := client("build", "--quiet", "--tag="+string(r), fmt.Sprint("--no-cache=", !how.Cache))
	if dockerfile != "" {
		command.Argv = append(command.Argv, "--file="+dockerfile)
	}
	for _, argument := range how.Arguments {
		command.Argv = append(command.Argv, "--build-arg="+keyOf(argument))
	}
	command.Argv = append(command.Argv, ".")
	command.Dir = folder
	command.Env = how.Arguments
	return func(ctx context.Context, h host.Host) error {
		_, err := tool.Run(ctx, h, command)
		return err
	}
}

// Load reads an archive that docker save wrote, and gives its image this name.
func (r Reference) Load(env *minion.Env, archive *cp.File) Change {
	return func(ctx context.Context, h host.Host) error {
		path := archive.Local
		if path == "" {
			content, err := archive.Content(ctx)
			if err != nil {
				return err
			}
			if err := cp.PutCached(env, h, archive.URL, content, host.Attrs{}); err != nil {
				return err
			}
			path = cp.CachePath(env, archive.URL)
		}
		said, err := tool.Run(ctx, h, client("load", "--quiet", "--input="+string(path)))
		if err != nil {
			return err
		}
		var loaded []string
		for _, match := range regexp.MustCompile(`(?m)^Loaded image(?: ID)?: (\S+)`).FindAllStringSubmatch(said, -1) {
			loaded = append(loaded, match[1])
		}
		switch {
		case slices.Contains(loaded, r.Key()):
			return nil
		case len(loaded) != 1:
			return errors.New("the archive holds neither that name nor a single image: " + said)
		}
		return Do(ctx, h, "tag", loaded[0], string(r))
	}
}
