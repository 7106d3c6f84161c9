package overlay

import "gosalt/internal/host"

type accounts struct{ host.AccountView }

func newAccounts(machine *Overlay) *accounts { return &accounts{machine.base} }
