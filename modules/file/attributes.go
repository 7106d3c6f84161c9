package file

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func attributeFunctions() []modules.Definition {
	return []modules.Definition{
		modules.Define[lsattrCall]("file.lsattr", "Maps a file, or a directory's members, to the letters of their attributes."),
		modules.Define[chattrCall]("file.chattr", "Adds attributes to files, or removes them."),
	}
}

// Flags are the attributes of chattr(1).
type Flags uint32

const (
	// flagLetters is in the order of lsattr, and flagsByBit has each letter at the place of its bit.
	flagLetters = "suSDiadAcjtTeCP"
	flagsByBit  = "sucSiadA      jtDT e   C     P"

	// Protecting flags keep a file from being replaced: immutable and append-only.
	Protecting Flags = 0x10 | 0x20
	extents    Flags = 0x80000
)

func (f *Flags) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	for _, letter := range text {
		if !strings.ContainsRune(flagLetters, letter) {
			return fmt.Errorf("%q is not among the attributes, which are %s", letter, flagLetters)
		}
		*f |= 1 << strings.IndexRune(flagsByBit, letter)
	}
	return err
}

func (f Flags) String() string {
	return strings.Map(func(letter rune) rune {
		if f&(1<<strings.IndexRune(flagsByBit, letter)) == 0 {
			return -1
		}
		return letter
	}, flagLetters)
}

// Over returns exactly f, with what the file system keeps for itself of old.
func (f Flags) Over(old Flags) Flags {
	var lettered Flags
	_ = lettered.DecodeArg(value.Str(flagLetters))
	return f&^extents | old&(extents|^lettered)
}

// FlagsOf returns those of the path itself.
func FlagsOf(view host.View, path host.Path) (Flags, error) {
	data, err := view.Xattr(path, host.InodeFlags)
	if len(data) != 4 {
		return 0, err
	}
	return Flags(binary.LittleEndian.Uint32(data)), nil
}

// ChangeFlags gives the path itself what change makes of its flags.
func ChangeFlags(h host.Host, path host.Path, change func(old Flags) Flags) error {
	info, err := h.Lstat(path)
	if err != nil {
		return err
	}
	old, err := FlagsOf(h, path)
	if err != nil || change(old) == old {
		return err
	}
	return h.SetXattr(path, info.ID, host.InodeFlags, binary.LittleEndian.AppendUint32(nil, uint32(change(old))))
}

type lsattrCall struct {
	Path host.Path `salt:"path,required" doc:"The file or directory."`
}

func (c lsattrCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	info, err := h.Lstat(c.Path)
	members := []host.Member{{Path: c.Path}}
	if info.Kind == host.Dir {
		members, err = host.Tree(h, c.Path, 1)
	}
	if err != nil {
		return nil, err
	}
	all := value.NewDict()
	for _, member := range members {
		flags, err := FlagsOf(h, member.Path)
		if err != nil {
			return nil, err
		}
		all.With(string(member.Path), value.Strings(strings.Split(flags.String(), "")))
	}
	return all, nil
}

type chattrCall struct {
	Paths    []host.Path      `salt:"files,rest" doc:"The files."`
	Operator string           `salt:"operator,required" doc:"add or remove."`
	Flags    Flags            `salt:"attributes,required" doc:"Letters of chattr, such as i for immutable."`
	Options  string           `salt:"flags" doc:"R includes all that is below a directory."`
	_        args.Unsupported `salt:"version"`
}

func (c chattrCall) Validate() error {
	if c.Operator != "add" && c.Operator != "remove" || strings.Trim(c.Options, "RVf") != "" {
		return errors.New("operator is add or remove, and flags takes letters from RVf")
	}
	return nil
}

func (c chattrCall) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	change := func(old Flags) Flags { return old | c.Flags }
	if c.Operator == "remove" {
		change = func(old Flags) Flags { return old &^ c.Flags }
	}
	for _, path := range c.Paths {
		if err := c.change(h, path, change); err != nil {
			return nil, err
		}
	}
	return value.Bool(true), nil
}

func (c chattrCall) change(h host.Host, path host.Path, change func(Flags) Flags) error {
	if err := ChangeFlags(h, path, change); err != nil {
		return err
	}
	if info, _ := h.Lstat(path); info.Kind != host.Dir || !strings.Contains(c.Options, "R") {
		return nil
	}
	members, err := host.Tree(h, path, -1)
	for _, member := range members {
		if err == nil && !member.Shared && (member.Kind == host.File || member.Kind == host.Dir) {
			err = ChangeFlags(h, member.Path, change)
		}
	}
	return err
}
