package timezone

import (
	"context"
	"fmt"
	"strings"
	"time"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/internal/value"
	"gosalt/modules"
)

func Functions() []modules.Definition {
	return []modules.Definition{
		modules.Define[getZone]("timezone.get_zone", "Returns the name of the machine's time zone."),
		modules.Define[getZoneCode]("timezone.get_zonecode", "Returns the zone's abbreviation, such as CET."),
		modules.Define[getOffset]("timezone.get_offset", "Returns the zone's offset from UTC, such as +0100."),
		modules.Define[setZone]("timezone.set_zone", "Sets the machine's time zone."),
		modules.Define[zoneCompare]("timezone.zone_compare", "Tells whether the machine follows the rules of a zone."),
		modules.Define[getClock]("timezone.get_hwclock", "Tells what the hardware clock keeps: UTC or localtime."),
		modules.Define[setClock]("timezone.set_hwclock", "Sets what the hardware clock keeps."),
	}
}

type getZone struct{}

func (getZone) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	zone, err := current(h)
	return value.Str(zone), err
}

// formatNow writes the time in the machine's zone. As to the C library, rules that cannot be read mean UTC.
func formatNow(view host.FileView, layout string) value.Str {
	rules, _ := host.ReadFile(view, localtime)
	zone, err := time.LoadLocationFromTZData("", rules)
	if err != nil {
		zone = time.UTC
	}
	return value.Str(time.Now().In(zone).Format(layout))
}

type getZoneCode struct{}

func (getZoneCode) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return formatNow(h, "MST"), nil
}

type getOffset struct{}

func (getOffset) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return formatNow(h, "-0700"), nil
}

type setZone struct {
	Zone string `salt:"timezone,required" doc:"The zone, such as Europe/Prague."`
}

func (s setZone) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	return value.Bool(true), Set(ctx, h, s.Zone)
}

type zoneCompare setZone

func (z zoneCompare) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	same, err := IsSet(h, z.Zone)
	return value.Bool(same), err
}

type getClock struct{}

func (getClock) Call(_ context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	if utc, err := ClockIsUTC(h); utc {
		return value.Str("UTC"), err
	}
	return value.Str("localtime"), nil
}

type setClock struct {
	Clock string `salt:"clock,required" doc:"UTC or localtime."`
}

func (s setClock) Call(ctx context.Context, _ *minion.Env, h host.Host) (value.Value, error) {
	utc := strings.EqualFold(s.Clock, "UTC")
	if !utc && s.Clock != "localtime" {
		return nil, fmt.Errorf("clock must be UTC or localtime, not %q", s.Clock)
	}
	return value.Bool(true), SetClock(ctx, h, utc)
}
