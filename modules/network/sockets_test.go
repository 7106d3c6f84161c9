package network

import "testing"

func FuzzListings(f *testing.F) {
	f.Add(`tcp ESTAB 0 0 [::1]:22 [::1]:4 users:(("sshd",pid=65,fd=3)) uid:7 ino:33 sk:339`)
	f.Add("http 80/tcp www # WorldWideWeb")
	f.Fuzz(func(_ *testing.T, text string) {
		parseSockets(text)
		parseNumbered(text)
	})
}
