package firewalld

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"

	"gosalt/internal/host"
	"gosalt/internal/minion"
	"gosalt/modules/kit/record"
	"gosalt/modules/kit/sysconf"
)

type Service struct {
	Ports     []string `json:"ports,omitempty"`
	Protocols []string `json:"protocols,omitempty"`
}

// Services are read from their files, since firewall-cmd describes only one at a time.
func Services() record.Kind[Service] {
	return record.Kind[Service]{Name: "firewalld service", Get: getService}
}

func getService(_ context.Context, env *minion.Env, name string) (*Service, error) {
	text, err := definition(env.View(), "services", name)
	if errors.Is(err, fs.ErrNotExist) || err == nil && text == nil {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var parsed struct {
		Ports []struct {
			Port     string `xml:"port,attr"`
			Protocol string `xml:"protocol,attr"`
		} `xml:"port"`
		Protocols []struct {
			Value string `xml:"value,attr"`
		} `xml:"protocol"`
	}
	if err := xml.Unmarshal(text, &parsed); err != nil {
		return nil, fmt.Errorf("the file of the firewalld service %s: %w", name, err)
	}
	service := &Service{}
	for _, port := range parsed.Ports {
		service.Ports = append(service.Ports, port.Port+"/"+port.Protocol)
	}
	for _, protocol := range parsed.Protocols {
		service.Protocols = append(service.Protocols, protocol.Value)
	}
	return service, nil
}

// definition returns a file of the administrator's, or else of the package's. Where the package's files are not
// at hand, as on a simulated node, any name may be one of them, and the answer is nil.
func definition(view host.View, kind, name string) ([]byte, error) {
	const shipped host.Path = "/usr/lib/firewalld"
	for _, dir := range []host.Path{"/etc/firewalld", shipped} {
		text, err := host.ReadFile(view, dir.Join(kind+"/"+name+".xml"))
		if !errors.Is(err, fs.ErrNotExist) {
			return text, err
		}
	}
	if view.RunMode().IsOffline() || !sysconf.Exists(view, shipped) {
		return nil, nil
	}
	return nil, host.Missing("firewalld has no %s among its %s", name, kind)
}

// CheckServices refuses a service that firewalld does not have, and that no earlier state would make.
func CheckServices(view host.View, names []string) error {
	for _, name := range names {
		if data, _ := view.Recall(Services().Thing(name)); data != nil {
			continue
		}
		if _, err := definition(view, "services", name); err != nil {
			return err
		}
	}
	return nil
}
