package lvm

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/host"
	"gosalt/internal/host/tool"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules/kit/record"
)

// PV is a physical volume. It goes by its device's path without links.
type PV struct {
	Group string `json:"vg,omitempty"`
}

// VG is a volume group. Its sizes are in bytes, and Free is nil where only a real run can tell.
type VG struct {
	ExtentSize int64  `json:"extent_size,omitempty"`
	Free       *int64 `json:"free,omitempty"`
}

// LV is a logical volume, named GROUP/NAME. Its Size is in bytes, and zero where only a real run can tell.
type LV struct {
	Size int64 `json:"size,omitempty"`
	// Pool is its thin pool, and Origin the volume that it is a snapshot of.
	Pool   string `json:"pool,omitempty"`
	Origin string `json:"origin,omitempty"`
}

func PVs() record.Kind[PV] { return record.Kind[PV]{Name: "physical volume", List: listPVs} }
func VGs() record.Kind[VG] { return record.Kind[VG]{Name: "volume group", List: listVGs} }
func LVs() record.Kind[LV] { return record.Kind[LV]{Name: "logical volume", List: listLVs} }

// row has the columns of all three reports.
type row struct {
	PV         string `json:"pv_name"`
	VG         string `json:"vg_name"`
	LV         string `json:"lv_name"`
	Pool       string `json:"pool_lv"`
	Origin     string `json:"origin"`
	ExtentSize int64  `json:"vg_extent_size,string"`
	Free       int64  `json:"vg_free,string"`
	Size       int64  `json:"lv_size,string"`
}

func command(arguments ...string) host.Command {
	return host.Command{
		Argv: append([]string{"lvm"}, arguments...),
		Env:  []string{"LC_ALL=C", "LVM_SUPPRESS_FD_WARNINGS=1"},
	}
}

func report(ctx context.Context, env *minion.Env, kind, columns string) ([]row, error) {
	question := command(kind+"s", "--reportformat=json", "--units=b", "--nosuffix", "--options="+columns)
	answer, err := tool.AskJSON[struct{ Report []map[string][]row }](ctx, env.View(), question)
	var rows []row
	for _, part := range answer.Report {
		rows = append(rows, part[kind]...)
	}
	return rows, err
}

func listPVs(ctx context.Context, env *minion.Env) (map[string]PV, error) {
	rows, err := report(ctx, env, "pv", "pv_name,vg_name")
	all := map[string]PV{}
	for _, one := range rows {
		if path, err := env.View().Resolve(host.Path("/").Join(one.PV)); err == nil {
			all[string(path)] = PV{Group: one.VG}
		}
	}
	return all, err
}

func listVGs(ctx context.Context, env *minion.Env) (map[string]VG, error) {
	rows, err := report(ctx, env, "vg", "vg_name,vg_extent_size,vg_free")
	all := map[string]VG{}
	for _, one := range rows {
		all[one.VG] = VG{ExtentSize: one.ExtentSize, Free: &one.Free}
	}
	return all, err
}

func listLVs(ctx context.Context, env *minion.Env) (map[string]LV, error) {
	rows, err := report(ctx, env, "lv", "vg_name,lv_name,lv_size,pool_lv,origin")
	all := map[string]LV{}
	for _, one := range rows {
		all[one.VG+"/"+one.LV] = LV{Size: one.Size, Pool: one.Pool, Origin: one.Origin}
	}
	return all, err
}

// Name is that of a group or a logical volume.
type Name string

func (n *Name) DecodeArg(given value.Value) error {
	text, err := args.Text(given)
	*n = Name(text)
	const allowed = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789+_.-"
	if err == nil && (strings.Trim(text, ".") == "" || text[0] == '-' || strings.Trim(text, allowed) != "") {
		return fmt.Errorf("%q is not a name for LVM, which takes letters, digits and the marks +_.-", text)
	}
	return err
}

// Devices are given as a list, or as text with commas.
type Devices []host.Path

func (d *Devices) DecodeArg(given value.Value) error {
	var texts []string
	faults := []error{args.Decode(&texts, given)}
	for _, text := range strings.FieldsFunc(strings.Join(texts, ","), func(r rune) bool { return r == ',' || r == ' ' }) {
		path, err := host.ParsePath(text)
		*d = append(*d, path)
		faults = append(faults, err)
	}
	return errors.Join(faults...)
}

// words returns the paths as a command's arguments.
func (d Devices) words() (words []string) {
	for _, path := range d {
		words = append(words, string(path))
	}
	return words
}
