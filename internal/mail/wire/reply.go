package wire

import "encoding/binary"

// Reply is a frame from a hub.
type Reply interface {
	// Reply encodes it.
	Reply() []byte
}

// Status begins the answer to every request.
type Status struct {
	Mark Mark
	// Floor is the date of the plain or bulk item that was last evicted. It is 0 only if
	// nothing at all has been evicted since the quota was last raised.
	Floor uint64
	// Limit is the most that the items of one Put may add up to, by [Item.Size].
	Limit int
	// Members counts the crew's conversations with the hub.
	Members int
}

// maxMembers is the most that [Status.Members] can say.
const maxMembers = 1 << 14

func (s Status) begin(kind byte) []byte {
	b := binary.AppendUvarint(AppendMark([]byte{kind}, s.Mark), s.Floor)
	return binary.AppendUvarint(binary.AppendUvarint(b, uint64(s.Limit)), uint64(min(s.Members, maxMembers)))
}

func readStatus(r *Reader) Status {
	return Status{ReadMark(r), r.Uvarint(), int(r.Number(MaxLoad)), int(r.Number(maxMembers))}
}

// Welcome answers a [Hello].
type Welcome struct {
	Status
	// Known says that the log has lost nothing that it has room for since the member's mark.
	Known bool
}

// Listing answers a [List], lane by lane and in order of Seq.
type Listing struct {
	Status
	Entries []Entry
	More    bool
	// Turn says that nobody else is filling the log, and that the member should.
	Turn bool
}

// Fetched answers a [Fetch].
type Fetched struct {
	Status
	// Answered says for how many of the Seqs. Those of them that have no item are gone.
	Answered int
	Items    []Item
}

// Stored answers a [Put].
type Stored struct {
	Status
	// OK says that every item, or one that replaces it, is on the hub's disk.
	OK bool
}

// NotesRead answers a [ReadNotes].
type NotesRead struct {
	Status
	Items []Item
	Next  Seq // the cursor beyond them
	More  bool
}

// News says, unasked, that there is more to list. It is not said again before a [List].
type News struct{}

// Parting has the last notes of a member that has gone. It comes unasked.
type Parting struct{ Items []Item }

// Reply implements [Reply].
func (w Welcome) Reply() []byte { return AppendBool(w.begin(kindHello), w.Known) }

// Reply implements [Reply].
func (l Listing) Reply() []byte {
	return AppendBool(AppendBool(AppendList(l.begin(kindList), l.Entries, appendEntry), l.More), l.Turn)
}

// Reply implements [Reply].
func (f Fetched) Reply() []byte {
	return AppendList(binary.AppendUvarint(f.begin(kindFetch), uint64(f.Answered)), f.Items, appendItem)
}

// Reply implements [Reply].
func (s Stored) Reply() []byte { return AppendBool(s.begin(kindPut), s.OK) }

// Reply implements [Reply].
func (n NotesRead) Reply() []byte {
	return AppendBool(AppendSeq(AppendList(n.begin(kindNotes), n.Items, appendItem), n.Next), n.More)
}

// Reply implements [Reply].
func (News) Reply() []byte { return []byte{kindNews} }

// Reply implements [Reply].
func (p Parting) Reply() []byte { return AppendList([]byte{kindParting}, p.Items, appendItem) }

// ParseReply decodes a hub's frame.
func ParseReply(frame []byte) (reply Reply, _ error) {
	r := NewReader(frame)
	switch r.Uvarint() {
	case kindHello:
		reply = Welcome{readStatus(r), r.Bool()}
	case kindList:
		reply = Listing{readStatus(r), ReadList(r, MaxPage, readEntry), r.Bool(), r.Bool()}
	case kindFetch:
		reply = Fetched{readStatus(r), int(r.Number(MaxPage)), ReadList(r, MaxPage, readItem)}
	case kindPut:
		reply = Stored{readStatus(r), r.Bool()}
	case kindNotes:
		reply = NotesRead{readStatus(r), ReadList(r, MaxPage, readItem), ReadSeq(r), r.Bool()}
	case kindNews:
		reply = News{}
	case kindParting:
		reply = Parting{ReadList(r, MaxPage, readItem)}
	default:
		r.fail()
	}
	return reply, r.End()
}
