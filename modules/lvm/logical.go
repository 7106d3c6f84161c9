package lvm

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/disk"
)

// Place is a volume group, and for a thin volume its pool.
type Place struct{ Group, Pool Name }

func (p *Place) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	group, pool, hasPool := strings.Cut(text, "/")
	if hasPool {
		err = errors.Join(err, p.Pool.DecodeArg(value.Str(pool)))
	}
	return errors.Join(err, p.Group.DecodeArg(value.Str(group)))
}

// Of returns the name that a logical volume goes by.
func (p Place) Of(volume Name) string { return string(p.Group) + "/" + string(volume) }

// Volume is a logical volume as it is to be.
type Volume struct {
	Place Place `salt:"vgname,required" doc:"The volume group. For a thin volume, GROUP/POOL."`
	Extent
	Snapshot   string      `salt:"snapshot" doc:"For lvm.lv_present, the name of a snapshot to make of the volume. For lvm.lvcreate, the volume to make a snapshot of."`
	PV         Devices     `salt:"pv" doc:"The physical volumes to put it on."`
	ThinVolume bool        `salt:"thinvolume" doc:"Make a thin volume."`
	ThinPool   bool        `salt:"thinpool" doc:"Make a thin pool."`
	Force      bool        `salt:"force" doc:"Wipe old signatures from a new volume's space, and let a volume shrink."`
	Extra      *value.Dict `salt:"kwargs,extra" doc:"Options of lvcreate, such as stripes, mirrors or type."`
}

func (v Volume) Validate() error {
	switch {
	case v.ThinVolume && v.ThinPool:
		return errors.New("only one of thinvolume and thinpool can be set")
	case v.ThinVolume && (v.Place.Pool == "" || v.Extents.text != ""):
		return errors.New("a thin volume takes a size, and a vgname of the form GROUP/POOL")
	case v.Snapshot != "":
		return errors.Join(new(Name).DecodeArg(value.Str(v.Snapshot)), v.check())
	}
	return v.check()
}

func (v Volume) stripes() int64 {
	count, _ := strconv.ParseInt(value.Text(value.OrNone(v.Extra.Field("stripes"))), 10, 16) // LVM judges the rest
	return count
}

type LVCreate struct {
	Name Name `salt:"lvname,required" doc:"The logical volume."`
	Volume
}

func (l LVCreate) Prepare(ctx context.Context, env *minion.Env) (*Change, error) {
	group, err := VGs().Need(ctx, env, string(l.Place.Group))
	if err != nil {
		return nil, err
	}
	made := LV{Size: l.bytes(*group, l.stripes()), Pool: string(l.Place.Pool), Origin: l.Snapshot}
	change := newChange("lvcreate", "--name="+string(l.Name))
	change.add(l.Force, "--yes")
	change.pass(l.Extra, "activate chunksize contiguous discards stripes stripesize minor persistent mirrors monitor "+
		"permission poolmetadatasize readahead regionsize type virtualsize zero", "nosync noudevsync ignoremonitoring thin")
	if err := l.spell(ctx, env, change, &made); err != nil {
		return nil, err
	}
	change.add(true, l.PV.words()...)
	name := l.Place.Of(l.Name)
	change.lvs[name] = &made
	if l.Snapshot == "" {
		change.devices["/dev/"+name] = &disk.Device{}
	}
	if made.Pool != "" {
		return change, nil
	}
	return change, change.take(l.Place.Group, *group, made.Size)
}

// spell adds the size, and what the volume is made from.
func (l LVCreate) spell(ctx context.Context, env *minion.Env, change *Change, made *LV) error {
	sized := l.Size > 0 || l.Extents.text != ""
	if l.Snapshot != "" {
		origin, err := LVs().Need(ctx, env, l.Place.Of(Name(l.Snapshot)))
		if err != nil {
			return err
		}
		change.add(sized, l.option())
		change.add(true, "--snapshot", l.Place.Of(Name(l.Snapshot)))
		if !sized && origin.Pool != "" {
			made.Pool = origin.Pool
			return nil
		}
	}
	switch {
	case !sized:
		return errors.New("a new logical volume needs size or extents")
	case l.Snapshot != "":
	case l.Place.Pool != "":
		change.add(true, "--thin", strings.Replace(l.option(), "--size", "--virtualsize", 1), l.Place.Of(l.Place.Pool))
		_, err := LVs().Need(ctx, env, l.Place.Of(l.Place.Pool))
		return err
	default:
		change.add(l.ThinPool, "--type=thin-pool")
		change.add(true, l.option(), string(l.Place.Group))
	}
	return nil
}

// take notes that a group gives at least so many bytes. Zero is an unknown amount.
func (c *Change) take(name Name, group VG, bytes int64) error {
	left := &VG{ExtentSize: group.ExtentSize}
	c.vgs[string(name)] = left
	if group.Free == nil || bytes == 0 {
		return nil
	}
	if bytes > *group.Free {
		const shortage = "the volume group %s has %s free, and %s are needed"
		return host.Lacks(VGs().Thing(string(name)), shortage, name, Size(*group.Free), Size(bytes))
	}
	left.Free = new(*group.Free - bytes)
	return nil
}

// Resize is the change that gives an existing volume its size, with that size. A share never resizes.
func (l LVCreate) Resize(ctx context.Context, env *minion.Env, old LV, withFS bool) (*Change, Size, error) {
	group, err := VGs().Need(ctx, env, string(l.Place.Group))
	if err != nil {
		return nil, 0, err
	}
	wanted := old
	wanted.Size = l.bytes(*group, l.stripes())
	if old.Size == 0 || wanted.Size == 0 || old.Size >= l.bytes(*group, 1) && old.Size <= wanted.Size {
		return nil, 0, nil
	}
	name := l.Place.Of(l.Name)
	change := newChange("lvresize", l.option(), name)
	change.add(withFS, "--resizefs")
	change.lvs[name] = &wanted
	if wanted.Size < old.Size {
		change.add(true, "--force")
		err = l.checkShrinking(ctx, env, old, withFS)
	}
	if err == nil && old.Pool == "" {
		err = change.take(l.Place.Group, *group, wanted.Size-old.Size)
	}
	return change, Size(wanted.Size), err
}

func (l LVCreate) checkShrinking(ctx context.Context, env *minion.Env, old LV, withFS bool) error {
	name := l.Place.Of(l.Name)
	if !l.Force {
		return fmt.Errorf("the logical volume %s has %s, and shrinks only with force: true", name, Size(old.Size))
	}
	if withFS {
		return nil
	}
	device, err := disk.Find(ctx, env, host.Path("/dev").Join(name))
	if err == nil && len(device.Holds) > 0 {
		return fmt.Errorf("%s holds data (%s), whose end this would cut off; set resizefs: true", name, device.Contents())
	}
	return err
}

type LVRemove struct {
	Name  Name  `salt:"lvname,required" doc:"The logical volume."`
	Place Place `salt:"vgname,required" doc:"Its volume group."`
	Force bool  `salt:"force" default:"true" doc:"Set to false to refuse a volume that is active."`
}

func (l LVRemove) Prepare(ctx context.Context, env *minion.Env) (*Change, error) {
	name := l.Place.Of(l.Name)
	old, err := LVs().Find(ctx, env, name)
	if old == nil {
		return nil, err
	}
	volumes, err := LVs().All(ctx, env)
	if err != nil {
		return nil, err
	}
	group, err := VGs().Need(ctx, env, string(l.Place.Group))
	if err != nil {
		return nil, err
	}
	change := newChange("lvremove", name)
	change.add(l.Force, "--yes")
	change.lose(name)
	for _, other := range slices.Sorted(maps.Keys(volumes)) {
		// A thin snapshot outlives its origin.
		needs := volumes[other].Pool == string(l.Name) || volumes[other].Pool == "" && volumes[other].Origin == string(l.Name)
		if needs && strings.HasPrefix(other, l.Place.Of("")) {
			change.lose(other)
		}
	}
	return change, change.take(l.Place.Group, *group, 0)
}

func (c *Change) lose(volume string) {
	c.lvs[volume] = nil
	c.devices["/dev/"+volume] = nil
	c.Loses = append(c.Loses, "the logical volume "+volume)
}

// lvResize leaves the judgement to LVM, as its sizes may be relative.
type lvResize struct {
	Size     string `salt:"size" doc:"The new size, or after + or - the difference."`
	Path     string `salt:"lvpath,required" doc:"The logical volume, as /dev/GROUP/NAME."`
	Extents  string `salt:"extents" doc:"The same in extents, such as +100%FREE."`
	Force    bool   `salt:"force" doc:"Let the volume shrink, which cuts off what lies at its end."`
	ResizeFS bool   `salt:"resizefs" doc:"Resize its file system too."`
}

func (l lvResize) Validate() error {
	if (l.Size == "") == (l.Extents == "") {
		return errors.New("give one of size and extents")
	}
	return nil
}

func (l lvResize) spell(verb string) *Change {
	change := newChange(verb)
	change.add(l.Size != "", "--size="+l.Size)
	change.add(l.Extents != "", "--extents="+l.Extents)
	change.add(l.Force, "--force")
	change.add(l.ResizeFS, "--resizefs")
	change.add(true, "--", l.Path)
	return change
}

func (l lvResize) Prepare(context.Context, *minion.Env) (*Change, error) {
	return l.spell("lvresize"), nil
}

type lvExtend struct{ lvResize }

func (l lvExtend) Prepare(context.Context, *minion.Env) (*Change, error) {
	return l.spell("lvextend"), nil
}
