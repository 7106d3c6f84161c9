//go:build !linux

package main

func preferHugePages([]byte, int) {}

func spareAddresses() int { return 0 }
