//go:build !linux

package main

func preferHugePages([]byte, int) {}

func spareAddresses() uint64 { return 0 }
