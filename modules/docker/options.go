package docker

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"gosalt/internal/args"
	"gosalt/internal/value"
	"gosalt/modules"
)

// Options are the arguments that shape a container.
type Options struct {
	Image    Reference `salt:"image,required" doc:"The image, which is pulled if it is missing."`
	Networks Endpoints `salt:"networks" doc:"All its networks, each perhaps with ipv4_address, ipv6_address, aliases, links, link_local_ips and driver_opt."`

	Command     command     `salt:"command|cmd" docker:"- Config.Cmd ordered" doc:"The command, as a line or a list."`
	Entrypoint  command     `salt:"entrypoint" docker:"- Config.Entrypoint ordered" doc:"What comes before the command, in place of the image's."`
	Environment pairs       `salt:"environment|env" docker:"- Config.Env merged" doc:"Variables. Their values stay out of ps and of reports."`
	Healthcheck health      `salt:"healthcheck" docker:"- Config.Healthcheck merged" doc:"A mapping of test, retries, and in nanoseconds interval, timeout and start_period."`
	Labels      labels      `salt:"labels|label" docker:"label Config.Labels merged" doc:"Labels."`
	User        text        `salt:"user" docker:"user Config.User inherited" doc:"The user in the container."`
	WorkingDir  text        `salt:"working_dir|workdir" docker:"workdir Config.WorkingDir loose" doc:"The command's directory."`
	StdinOpen   toggle      `salt:"stdin_open|interactive" docker:"interactive Config.OpenStdin" doc:"Keep standard input open."`
	TTY         toggle      `salt:"tty" docker:"tty Config.Tty" doc:"Give it a terminal."`
	Init        toggle      `salt:"init" docker:"init HostConfig.Init" doc:"Run the command under an init process."`
	AutoRemove  toggle      `salt:"auto_remove|rm" docker:"rm HostConfig.AutoRemove" doc:"Remove it when it ends."`
	Restart     restart     `salt:"restart_policy|restart" docker:"restart HostConfig.RestartPolicy" doc:"no, always, unless-stopped, on-failure or on-failure:COUNT."`
	StopSignal  text        `salt:"stop_signal" docker:"stop-signal Config.StopSignal inherited" doc:"The signal that stops it."`
	StopTimeout number      `salt:"stop_timeout" docker:"stop-timeout Config.StopTimeout loose" doc:"The seconds that it has to stop."`
	LogDriver   text        `salt:"log_driver" docker:"log-driver HostConfig.LogConfig.Type loose" doc:"Where its output goes."`
	LogOptions  pairs       `salt:"log_opt" docker:"log-opt HostConfig.LogConfig.Config loose" doc:"That driver's options."`
	LogConfig   *value.Dict `salt:"log_config" doc:"log_driver and log_opt in one, as Type and Config."`
	Runtime     text        `salt:"runtime" docker:"runtime HostConfig.Runtime loose" doc:"The runtime, in place of runc."`
	Platform    text        `salt:"platform" docker:"platform - loose" doc:"The image's platform, such as linux/arm64."`

	Binds        binds   `salt:"binds" docker:"volume HostConfig.Binds" doc:"Directories and volumes to mount, as SOURCE:/target or SOURCE:/target:ro."`
	Volumes      volumes `salt:"volumes|volume" docker:"volume Config.Volumes merged" doc:"Paths that get anonymous volumes."`
	VolumesFrom  list    `salt:"volumes_from" docker:"volumes-from HostConfig.VolumesFrom" doc:"Containers whose volumes it shares."`
	VolumeDriver text    `salt:"volume_driver" docker:"volume-driver HostConfig.VolumeDriver" doc:"The driver of its volumes."`
	Tmpfs        tmpfs   `salt:"tmpfs" docker:"tmpfs HostConfig.Tmpfs" doc:"Paths in memory, with their mount options."`
	Devices      devices `salt:"devices" docker:"device HostConfig.Devices" doc:"Devices, as HOST[:CONTAINER][:rwm]."`
	ReadOnly     toggle  `salt:"read_only" docker:"read-only HostConfig.ReadonlyRootfs" doc:"Mount its root read-only."`
	StorageOpt   pairs   `salt:"storage_opt" docker:"storage-opt HostConfig.StorageOpt loose" doc:"The storage driver's options."`

	NetworkMode mode      `salt:"network_mode" docker:"network HostConfig.NetworkMode" doc:"bridge, host, none, container:NAME or a network."`
	NoNetwork   bool      `salt:"network_disabled" doc:"The same as the network_mode none."`
	Ports       ports     `salt:"ports|expose" docker:"expose Config.ExposedPorts merged" doc:"Ports to expose, such as 80, 53/udp or 8000-8009."`
	Bindings    bindings  `salt:"port_bindings|publish" docker:"publish HostConfig.PortBindings" doc:"Ports to publish, as [[ADDRESS:]HOSTPORT:]PORT[/udp]."`
	PublishAll  toggle    `salt:"publish_all_ports|publish_all" docker:"publish-all HostConfig.PublishAllPorts" doc:"Publish each exposed port at a random one."`
	Hostname    text      `salt:"hostname" docker:"hostname Config.Hostname loose" doc:"Its host name."`
	Domainname  text      `salt:"domainname" docker:"domainname Config.Domainname loose" doc:"Its domain."`
	MACAddress  text      `salt:"mac_address" docker:"mac-address Config.MacAddress loose" doc:"Its hardware address."`
	Links       links     `salt:"links" docker:"link HostConfig.Links" doc:"Containers to link to, as NAME:alias."`
	ExtraHosts  hosts     `salt:"extra_hosts" docker:"add-host HostConfig.ExtraHosts" doc:"Entries for /etc/hosts, as NAME:address."`
	DNS         addresses `salt:"dns" docker:"dns HostConfig.Dns ordered" doc:"Name servers."`
	DNSOptions  list      `salt:"dns_opt|dns_option" docker:"dns-option HostConfig.DnsOptions" doc:"The resolver's options."`
	DNSSearch   domains   `salt:"dns_search" docker:"dns-search HostConfig.DnsSearch ordered" doc:"Domains to search."`

	Privileged   toggle       `salt:"privileged" docker:"privileged HostConfig.Privileged" doc:"Give it all capabilities and devices."`
	CapAdd       capabilities `salt:"cap_add" docker:"cap-add HostConfig.CapAdd" doc:"Capabilities to add."`
	CapDrop      capabilities `salt:"cap_drop" docker:"cap-drop HostConfig.CapDrop" doc:"Capabilities to drop."`
	GroupAdd     list         `salt:"group_add" docker:"group-add HostConfig.GroupAdd" doc:"Further groups of the user."`
	SecurityOpt  list         `salt:"security_opt|security_opts" docker:"security-opt HostConfig.SecurityOpt loose" doc:"Options for SELinux, AppArmor and seccomp."`
	Sysctls      pairs        `salt:"sysctls|sysctl" docker:"sysctl HostConfig.Sysctls" doc:"Kernel settings."`
	IPCMode      text         `salt:"ipc_mode|ipc" docker:"ipc HostConfig.IpcMode loose" doc:"Its IPC namespace."`
	PIDMode      text         `salt:"pid_mode" docker:"pid HostConfig.PidMode" doc:"Its process namespace."`
	UTSMode      text         `salt:"uts_mode" docker:"uts HostConfig.UTSMode" doc:"Its host name's namespace."`
	UsernsMode   text         `salt:"userns_mode|user_ns_mode" docker:"userns HostConfig.UsernsMode" doc:"Its user namespace."`
	CgroupnsMode text         `salt:"cgroupns" docker:"cgroupns HostConfig.CgroupnsMode loose" doc:"Its cgroup namespace."`
	CgroupParent text         `salt:"cgroup_parent" docker:"cgroup-parent HostConfig.CgroupParent loose" doc:"The cgroup that holds its own."`
	DeviceRules  list         `salt:"device_cgroup_rules" docker:"device-cgroup-rule HostConfig.DeviceCgroupRules" doc:"Devices that it may use."`

	Ulimits      ulimits `salt:"ulimits|ulimit" docker:"ulimit HostConfig.Ulimits loose" doc:"Limits, as NAME=soft:hard."`
	Memory       size    `salt:"mem_limit|memory" docker:"memory HostConfig.Memory loose" doc:"Its most memory, such as 512m."`
	Reservation  size    `salt:"mem_reservation" docker:"memory-reservation HostConfig.MemoryReservation loose" doc:"Its soft limit of memory."`
	Swap         size    `salt:"memswap_limit|memory_swap" docker:"memory-swap HostConfig.MemorySwap loose" doc:"Its most memory and swap together, or -1."`
	Swappiness   number  `salt:"mem_swappiness" docker:"memory-swappiness HostConfig.MemorySwappiness loose" doc:"From 0 to 100."`
	ShmSize      size    `salt:"shm_size" docker:"shm-size HostConfig.ShmSize loose" doc:"The size of /dev/shm."`
	NoOOMKill    toggle  `salt:"oom_kill_disable" docker:"oom-kill-disable HostConfig.OomKillDisable loose" doc:"Spare it when memory runs out."`
	OOMScore     number  `salt:"oom_score_adj" docker:"oom-score-adj HostConfig.OomScoreAdj loose" doc:"From -1000 to 1000."`
	PIDs         number  `salt:"pids_limit" docker:"pids-limit HostConfig.PidsLimit loose" doc:"Its most processes."`
	CPUShares    number  `salt:"cpu_shares" docker:"cpu-shares HostConfig.CpuShares loose" doc:"Its relative share of the processors."`
	CPUPeriod    number  `salt:"cpu_period" docker:"cpu-period HostConfig.CpuPeriod loose" doc:"The scheduler's period, in microseconds."`
	CPUQuota     number  `salt:"cpu_quota" docker:"cpu-quota HostConfig.CpuQuota loose" doc:"Its microseconds in each period."`
	CPUs         text    `salt:"cpuset_cpus|cpuset" docker:"cpuset-cpus HostConfig.CpusetCpus loose" doc:"Its processors, such as 0-3."`
	MemoryNodes  text    `salt:"cpuset_mems" docker:"cpuset-mems HostConfig.CpusetMems loose" doc:"Its NUMA nodes."`
	Weight       number  `salt:"blkio_weight" docker:"blkio-weight HostConfig.BlkioWeight loose" doc:"Its share of disk time, from 10 to 1000."`
	DeviceWeight rates   `salt:"blkio_weight_device" docker:"blkio-weight-device HostConfig.BlkioWeightDevice loose" doc:"The same, as DEVICE:weight."`
	ReadBytes    rates   `salt:"device_read_bps" docker:"device-read-bps HostConfig.BlkioDeviceReadBps loose" doc:"Bytes to read in a second, as DEVICE:1mb."`
	WriteBytes   rates   `salt:"device_write_bps" docker:"device-write-bps HostConfig.BlkioDeviceWriteBps loose" doc:"Bytes to write in a second."`
	Reads        rates   `salt:"device_read_iops" docker:"device-read-iops HostConfig.BlkioDeviceReadIOps loose" doc:"Reads in a second, as DEVICE:count."`
	Writes       rates   `salt:"device_write_iops" docker:"device-write-iops HostConfig.BlkioDeviceWriteIOps loose" doc:"Writes in a second."`

	_ args.Inert       `salt:"detach|skip_translate|ignore_collisions|validate_ip_addrs|client_timeout|isolation"`
	_ args.Unsupported `salt:"host_config|networking_config|mounts|device_requests|nano_cpus|cpu_group|cpu_rt_period|cpu_rt_runtime|kernel_memory|lxc_conf|init_path"`
}

// Validate also turns the other spellings into options.
func (o *Options) Validate() error {
	if o.NoNetwork {
		o.NetworkMode = mode{"none"}
	}
	if o.LogConfig != nil {
		o.LogDriver = append(plain(at(o.LogConfig, "Type")), plain(at(o.LogConfig, "type"))...)
		o.LogOptions = append(plain(at(o.LogConfig, "Config")), plain(at(o.LogConfig, "config"))...)
	}
	// Compose files, and so formulas, have anonymous volumes among the binds.
	anonymous := slices.DeleteFunc(slices.Clone(o.Binds), func(word string) bool { return strings.Contains(word, ":") })
	o.Binds = sorted(without(o.Binds, anonymous))
	o.Volumes = without(append(o.Volumes, converted(anonymous, targetOf)...), converted(o.Binds, targetOf))
	for network, flags := range o.Networks {
		o.Networks[network] = without(flags, aliasFlags(o.Hostname...))
	}
	if len(o.AutoRemove) > 0 && len(o.Restart) > 0 {
		return errors.New("a container with auto_remove can have no restart_policy")
	}
	first := o.firstNetwork()
	if len(o.Networks) > 0 && (first == "host" || strings.HasPrefix(first, "container:")) {
		return errors.New("a container with the network_mode " + first + " can have no networks")
	}
	return nil
}

// firstNetwork is the one that docker create connects.
func (o *Options) firstNetwork() string { return append(slices.Clone(o.NetworkMode), "bridge")[0] }

// Endpoints maps networks to the flags with which docker network connect puts a container into them.
type Endpoints Settings

type endpoint struct {
	IPv4      text  `salt:"ipv4_address" docker:"ip IPAMConfig.IPv4Address"`
	IPv6      text  `salt:"ipv6_address" docker:"ip6 IPAMConfig.IPv6Address"`
	LinkLocal list  `salt:"link_local_ips" docker:"link-local-ip IPAMConfig.LinkLocalIPs"`
	Aliases   list  `salt:"aliases" docker:"alias Aliases"`
	Links     links `salt:"links" docker:"link Links"`
	Options   pairs `salt:"driver_opt" docker:"driver-opt DriverOpts"`
}

func (e *Endpoints) DecodeArg(given value.Value) error {
	*e = Endpoints{}
	for _, member := range members(given) {
		entries := entriesOf(member)
		if entries == nil {
			entries = []value.Entry{{Key: member, Value: value.None}}
		}
		for _, entry := range entries {
			var network Name
			if err := network.DecodeArg(entry.Key); err != nil {
				return err
			}
			written := modules.ArgumentsOf(entry.Value)
			if len(written.Positional) > 0 {
				return args.Mismatch("settings such as ipv4_address for "+string(network), entry.Value)
			}
			var settings endpoint
			if err := args.Bind(&settings, written); err != nil {
				return fmt.Errorf("%s: %w", network, err)
			}
			(*e)[string(network)] = collect(&settings, option.given).flags(&settings)
		}
	}
	return nil
}
