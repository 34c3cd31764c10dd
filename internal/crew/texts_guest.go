package crew

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"strings"
	"time"
)

// A text from a guest, or to all guests, is an ordinary one, which every release shows. Its count says
// what it is, and its first words say the same for the releases that do not read that.

// toGuestsPrefix follows any phone's name in a text to all guests.
const toGuestsPrefix = "To guests: "

// guestRef stands in a [writer] for any guest, and is no user's.
const guestRef = watcher - 1

// guestKeyBits is how much of a count tells a guest's texts apart. The protocol fixes it.
const guestKeyBits = 29

// guestCount returns the count of a guest's text. It holds the guest's tag, and a hash of the network's
// key for the text, and so is the same at every bridge.
func guestCount(guest Tag, key string) uint64 {
	sum := sha256.Sum256([]byte(key))
	return guestBit | uint64(guest)%(1<<roleShift)<<phoneShift | uint64(guest.role())<<guestKeyBits | binary.BigEndian.Uint64(sum[:])%(1<<guestKeyBits)
}

// guest returns the tag of the guest who wrote a text, or 0.
func (h header) guest() Tag {
	if h.kind != kindText && h.kind != kindDirect || h.count&guestBit == 0 {
		return 0
	}
	return Tag(h.number()>>guestKeyBits)<<roleShift | Tag(h.phone())
}

// guestText is what the copies of a guest's text have in common. It leaves out the tag, on which
// two bridges can differ for a guest who is known by name.
type guestText struct {
	key   uint64
	words [8]byte
}

func guestTextOf(count uint64, words string) guestText {
	sum := sha256.Sum256([]byte(words))
	return guestText{count % toGuestsBit, [8]byte(sum[:])}
}

// readGuest reads a text if it is a guest's.
func (t *texts) readGuest(msg message, bridge *member, to writer, words string) (Text, bool) {
	tag := msg.guest()
	if !tag.isGuest() {
		return Text{}, false
	}
	mark := guestMark(tag.network())
	name, words, ok := strings.Cut(words, mark+": ")
	text := Text{Heading: t.heading(msg, writer{bridge, guestRef}, to), Text: words, Guest: tag.network()}
	text.From, text.FromID, text.Count = name+mark, fmt.Sprintf("%s-0-%08x", bridge.id, tag), 0
	if all := t.roster.withTag(tag); len(all) > 0 {
		text.From, text.FromID = t.roster.label(all[0]), all[0].id()
	}
	return text, ok && checkName(name+mark) == nil
}

// keepFirstCopy notes a guest's text as it is stored. Any later copy of it is not shown.
// Bridges take turns so as to post none, but two may be out of touch.
func (t *texts) keepFirstCopy(msg message, words string) {
	t.fromGuests[guestTextOf(msg.count, words)] = msg.id
}

func (t *texts) isFirstCopy(msg message, words string) bool {
	first, ok := t.fromGuests[guestTextOf(msg.count, words)]
	return !ok || first == msg.id
}

// fromGuest is a text that one of our bridges has heard.
type fromGuest struct {
	guest *source
	key   string
	to    writer // zero for the crew
	time  time.Time
	words string
}

// maxGuestText leaves room for any name and address.
const maxGuestText = MaxText - MaxName - len(": ") - 5

func (t *texts) postFromGuest(f fromGuest) error {
	content := address(f.to.phone) + f.guest.name + ": " + f.words
	_, err := t.send(f.to, kindText, kindDirect, guestCount(f.guest.tag, f.key), f.time, []byte(content))
	return err
}

// hasFromGuest reports whether some bridge's copy of a guest's text is stored.
func (t *texts) hasFromGuest(guest Tag, key, words string) bool {
	_, ok := t.fromGuests[guestTextOf(guestCount(guest, key), words)]
	return ok
}
