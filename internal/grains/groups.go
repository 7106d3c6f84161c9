package grains

func groups() []group {
	return []group{
		{"kernel kernelrelease kernelversion cpuarch nodename localhost", (*machine).kernel},
		{"os os_family oscodename osfullname osrelease osrelease_info osmajorrelease osfinger osarch lsb_*", (*machine).distribution},
	}
}
