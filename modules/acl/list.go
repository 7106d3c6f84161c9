package acl

import (
	"cmp"
	"encoding/binary"
	"errors"
	"maps"
	"slices"

	"gosalt/internal/host"
)

// class is the kernel's tag of an entry. An ACL has its entries in this order.
type class uint16

const (
	owner class = 1 << iota
	user
	owningGroup
	group
	mask
	other
)

// subject is whom an entry is for. Only user and group have an id.
type subject struct {
	class class
	id    uint32
}

func (s subject) isNamed() bool { return s.class == user || s.class == group }

// rights are the bits r, w and x, as in a mode.
type rights uint16

const execute rights = 1

func (r rights) String() string {
	text := []byte("rwx")
	for i := range text {
		if r&(4>>i) == 0 {
			text[i] = '-'
		}
	}
	return string(text)
}

// list is an ACL, as acl(5) describes it. A default one may be empty.
type list map[subject]rights

const (
	formatVersion = 2
	headerSize    = 4
	entrySize     = 8
	noID          = 1<<32 - 1
)

var errFormat = errors.New("the ACL is in an unknown format")

// decode reads the kernel's format: a version, then each entry's tag, rights and id.
func decode(data []byte) (list, error) {
	entries := list{}
	if len(data) == 0 {
		return entries, nil
	}
	if len(data)%entrySize != headerSize || binary.LittleEndian.Uint32(data) != formatVersion {
		return nil, errFormat
	}
	for entry := range slices.Chunk(data[headerSize:], entrySize) {
		who := subject{class: class(binary.LittleEndian.Uint16(entry))}
		if who.isNamed() {
			who.id = binary.LittleEndian.Uint32(entry[4:])
		}
		entries[who] = rights(binary.LittleEndian.Uint16(entry[2:]))
	}
	return entries, nil
}

func (l list) subjects() []subject {
	return slices.SortedFunc(maps.Keys(l), func(a, b subject) int {
		return cmp.Or(cmp.Compare(a.class, b.class), cmp.Compare(a.id, b.id))
	})
}

func (l list) encode() []byte {
	if len(l) == 0 {
		return nil
	}
	data := binary.LittleEndian.AppendUint32(nil, formatVersion)
	for _, who := range l.subjects() {
		data = binary.LittleEndian.AppendUint16(data, uint16(who.class))
		data = binary.LittleEndian.AppendUint16(data, uint16(l[who]))
		if !who.isNamed() {
			who.id = noID
		}
		data = binary.LittleEndian.AppendUint32(data, who.id)
	}
	return data
}

// inMode returns the entries that a file's mode shows, from the lowest bits up.
func (l list) inMode() []subject {
	if _, masked := l[subject{class: mask}]; masked {
		return []subject{{class: other}, {class: mask}, {class: owner}}
	}
	return []subject{{class: other}, {class: owningGroup}, {class: owner}}
}

func (l list) follow(mode host.Mode) {
	for i, who := range l.inMode() {
		l[who] = rights(mode >> (3 * i) & 7)
	}
}

// mode returns old with the rights that the list gives.
func (l list) mode(old host.Mode) host.Mode {
	mode := old &^ 0o777
	for i, who := range l.inMode() {
		mode |= host.Mode(l[who]) << (3 * i)
	}
	return mode
}

// base returns the three entries that every ACL has.
func (l list) base() list {
	return list{
		{class: owner}: l[subject{class: owner}], {class: owningGroup}: l[subject{class: owningGroup}],
		{class: other}: l[subject{class: other}],
	}
}

// remask makes the mask let through all that the entries grant, as setfacl does.
func (l list) remask() {
	_, needed := l[subject{class: mask}]
	var granted rights
	for who, own := range l {
		if who.isNamed() || who.class == owningGroup {
			granted |= own
		}
		needed = needed || who.isNamed()
	}
	if needed {
		l[subject{class: mask}] = granted
	}
}
