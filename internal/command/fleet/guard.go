package fleet

import (
	"errors"
	"fmt"
	"strings"

	"gosalt/internal/command/fleet/ssh"
	"gosalt/internal/diag"
)

// logInAgain answers the node, which takes its run back on an error.
func (v *visit) logInAgain() error {
	err := v.client.LogInAgain(v.access, v.session)
	v.atRisk = false
	if err == nil {
		return nil
	}
	v.lockedOut = true
	return fmt.Errorf("a fresh login fails (%s)", strings.Join(strings.Fields(err.Error()), " "))
}

// explainLoss adds what becomes of a node that was lost after a change that could lock the controller out.
func (v *visit) explainLoss(err error) error {
	if !v.atRisk || !errors.Is(err, ssh.ErrLost) {
		return err
	}
	v.lockedOut = true
	return diag.Each(err, func(fault *diag.Error) {
		fault.Notes = append(fault.Notes, "the run has changed the firewall, the network, sshd, sudo or an account, so the node takes it back by itself")
	})
}
