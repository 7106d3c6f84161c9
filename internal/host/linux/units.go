package linux

import "gosalt/internal/host/linux/systemd"

// units is the part of Host that deals with units.
type units struct{ *systemd.Manager }

func newUnits(machine *Host) *units { return &units{systemd.New(machine, machine.commands.Load)} }
