package firewalld_test

import (
	"testing"

	"gosalt/internal/dev/familytest"
)

func TestFamily(t *testing.T) { familytest.Run(t) }

func TestUndo(t *testing.T) {
	m := familytest.BootFor(t, "testdata/zones.txtar")
	m.Shell("firewall-cmd --reload")
	m.Undoes(`
app: {firewalld.service: [ports: [81/tcp]]}
lab: {firewalld.present: [ports: [80/tcp], services: [app]]}
public: {firewalld.present: [ports: [82/tcp]]}`, "firewall-cmd --list-all-zones; firewall-cmd --get-services")
}

func TestUndoWithNetworkManager(t *testing.T) {
	m := familytest.Boot(t, "firewalld", "network-manager")
	m.WriteFile("/etc/NetworkManager/conf.d/lan.conf", "[keyfile]\nunmanaged-devices=*,except:interface-name:lan\n")
	m.Shell(`systemctl restart firewalld NetworkManager
		ip link add lan type veth peer name far
		ip link set far up
		nmcli connection add type ethernet con-name lan ifname lan ipv4.method disabled ipv6.method ignore
		nmcli --wait 20 connection up lan`)
	const look = "nmcli --get-values connection.zone connection show lan; firewall-cmd --get-zone-of-interface=lan"
	m.Undoes("lab: {firewalld.present: [interfaces: [lan]]}", look)
	m.Applies("work: {firewalld.present: [interfaces: [lan]]}")
	m.Undoes("work: {firewalld.present: [prune_interfaces: true]}", look)
}
