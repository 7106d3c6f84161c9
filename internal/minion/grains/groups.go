package grains

func groups() []group {
	return []group{
		{"kernel kernelrelease kernelversion cpuarch nodename localhost", (*machine).kernel},
		{"os os_family oscodename osfullname osrelease osrelease_info osmajorrelease osfinger osarch lsb_*", (*machine).distribution},
		{"saltversion saltversioninfo master server_id ps", (*machine).salt},
		{"uid gid username groupname", (*machine).account},
		{"pid cwd path systempath shell locale_info", (*machine).process},
		{"init machine_id kernelparams selinux transactional", (*machine).boot},
		{"systemd", (*machine).systemd},
		{"pythonexecutable pythonversion", (*machine).python},
		{"num_cpus cpu_model cpu_flags", (*machine).processors},
		{"mem_total swap_total", (*machine).memory},
		{"disks ssds zfs_support", (*machine).disks},
		{"mdadm fibre_channel_host", (*machine).storage},
		{"lvm", (*machine).volumes},
		{"biosversion biosvendor biosreleasedate boardname productname manufacturer serialnumber uuid efi efi-secure-boot", (*machine).firmware},
		{"virtual virtual_subtype", (*machine).virtual},
		{"ipv4 ipv6 ip_interfaces ip4_interfaces ip6_interfaces hwaddr_interfaces", (*machine).interfaces},
		{"ip_gw ip4_gw ip6_gw", (*machine).gateways},
		{"dns", (*machine).resolver},
		{"host", (*machine).shortName},
		{"fqdn domain", (*machine).fullName},
		{"fqdn_ip4 fqdn_ip6", (*machine).ownAddresses},
		{"fqdns", (*machine).reverseNames},
	}
}
