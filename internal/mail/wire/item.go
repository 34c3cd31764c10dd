// Package wire is what a member and a hub say to each other about mail: items, and the
// frames that carry them.
//
// Below, a number is a uvarint unless its size is given in bytes, and then it is big-endian.
// A flag is the byte 0 or 1. A list is a count, at most 512, and then its elements.
//
// # Items
//
//	lane (1), ID (16), key (16, only in lane 0), version, length, sealed
//
// The fields before the length are the header, and are all that a hub can read. The sealed
// body has at most 62,464 bytes. Package client says how it, the ID and the key are made.
//
//	lane      holds                 version          the hub keeps
//	0 keyed   messages with a key   the message's    every ID of a key's highest version
//	1 plain   other messages        their timestamp  each ID once
//	2 bulk    tracks                their timestamp  each ID once
//	3 notes   beacons and words     the note's       the last of an ID, unless its version is lower
//
// # Frames
//
// A frame begins with its kind (1). A member sends hello first, and each request only once the
// last is answered. The hub ends a conversation at a frame that it cannot read, and a member
// ignores one. A reply has its request's kind, then the [Status], and then what is shown here.
//
//	1 hello   request  the last mark that the member had from this hub
//	          reply    a flag: the hub knows that mark; if not, the member starts again
//	2 list    request  a list of seqs, one for each of the first lanes, up to 3; [List.Brings]
//	          reply    a list of lane (1), seq and ID (16) for the items beyond those;
//	                   a flag: there are more; a flag: it is the member's turn
//	3 fetch   request  a list of seqs
//	          reply    for how many it answers; a list of the items among those that it has
//	4 put     request  a list of items
//	          reply    a flag: they, or what replaces them, are on its disk
//	5 notes   request  a seq
//	          reply    a list of the notes beyond it; the seq to go on from; a flag: there are more
//
// The hub sends two more kinds unasked, with no status:
//
//	6 news     nothing; sent when a message is added, once after each complete listing
//	7 parting  a list of items: the notes now under the first four IDs that a member put, when it goes
//
// The status is a mark, the floor, the limit and the number of members. A mark is an epoch (8)
// and the last seq. A hub begins an epoch when it first writes to a log after starting, or after
// finding the file changed, and remembers where the last 64 ended. It knows a mark that lies within
// one of those, or whose seq is 0. When a full log's quota is raised, it begins an epoch, forgets
// the others, and ends every conversation.
//
// # Turns
//
// A member puts its own new messages at once, and all others only in its turn, so that a message is
// uploaded once however many hold it. The hub gives the turn to one member at a time, when a listing
// is complete and has fewer entries than [List.Brings]. It lasts until that member's next request,
// or 10 s. A member that is stopping puts all its own without a turn.
package wire

import "encoding/binary"

// MaxSealed is the most bytes in an item's sealed body. The largest message fits.
const MaxSealed = 61 << 10

// ID names an item or a key. It means nothing without the crew's secret.
type ID [16]byte

// Seq is an item's place in one hub's log of one crew. It starts at 1.
type Seq uint64

// Lane says when an item is read, and what replaces it.
type Lane uint8

// The lanes. Those of messages are read in this order.
const (
	Keyed Lane = iota // profiles, calls and markers: a higher version replaces a key's others
	Plain             // texts and the like
	Bulk              // tracks
	Notes             // positions and words: any version but a lower one replaces an ID's last
)

// MessageLanes is how many lanes hold messages. They are those before [Notes].
const MessageLanes = int(Notes)

// Item is one piece of mail.
type Item struct {
	Lane Lane
	ID   ID
	// Key is zero outside the Keyed lane.
	Key ID
	// Version is the date, in Unix seconds, of an item that nothing replaces.
	Version uint64
	Sealed  []byte
}

// Slot is shared by the items of a lane that repeat or replace one another.
func (it Item) Slot() ID {
	if it.Lane == Keyed {
		return it.Key
	}
	return it.ID
}

// Size is what an item counts against a quota or a frame: its body, and about what a
// log needs to keep and find it.
func (it Item) Size() int { return SizeOf(len(it.Sealed)) }

// SizeOf is the [Item.Size] of a sealed body's length.
func SizeOf(sealed int) int { return sealed + 128 }

// AppendHeader appends all of the item that a hub can read.
func (it Item) AppendHeader(b []byte) []byte {
	b = append(append(b, byte(it.Lane)), it.ID[:]...)
	if it.Lane == Keyed {
		b = append(b, it.Key[:]...)
	}
	return binary.AppendUvarint(b, it.Version)
}

func appendItem(b []byte, it Item) []byte {
	return append(binary.AppendUvarint(it.AppendHeader(b), uint64(len(it.Sealed))), it.Sealed...)
}

func readItem(r *Reader) Item {
	it := Item{Lane: Lane(r.Number(uint64(Notes))), ID: readID(r)}
	if it.Lane == Keyed {
		it.Key = readID(r)
	}
	it.Version = r.Uvarint()
	it.Sealed = r.Bytes(int(r.Number(MaxSealed)))
	return it
}

func readID(r *Reader) ID { return ID(r.Bytes(len(ID{}))) }

// Entry is an item as a listing shows it.
type Entry struct {
	Lane Lane
	Seq  Seq
	ID   ID
}

func appendEntry(b []byte, e Entry) []byte {
	return append(AppendSeq(append(b, byte(e.Lane)), e.Seq), e.ID[:]...)
}

func readEntry(r *Reader) Entry { return Entry{Lane(r.Number(uint64(Bulk))), ReadSeq(r), readID(r)} }

// Mark is a moment in a log's life. A log that does not know a mark that it gave out
// has been wiped, or put back to before it. The zero Mark is that of an empty log.
type Mark struct {
	// Epoch is drawn at random whenever a hub cannot be sure that the log is as it left it.
	Epoch uint64
	Last  Seq
}

// AppendMark appends a mark.
func AppendMark(b []byte, m Mark) []byte {
	return AppendSeq(binary.BigEndian.AppendUint64(b, m.Epoch), m.Last)
}

// ReadMark reads what AppendMark wrote.
func ReadMark(r *Reader) Mark { return Mark{r.Uint64(), ReadSeq(r)} }

// AppendSeq appends a Seq.
func AppendSeq(b []byte, s Seq) []byte { return binary.AppendUvarint(b, uint64(s)) }

// ReadSeq reads what AppendSeq wrote. A Seq is less than 2^63.
func ReadSeq(r *Reader) Seq { return Seq(r.Number(1<<63 - 1)) }
