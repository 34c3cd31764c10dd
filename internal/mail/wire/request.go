package wire

import "encoding/binary"

// The protocol fixes these limits.
const (
	MaxFrame = 256 << 10
	// MaxPage is the most entries, Seqs or items in a frame.
	MaxPage = 512
	// MaxLoad is the most that a frame's items may add up to, by [Item.Size]. It is far
	// below MaxFrame, so that on a slow link a call does not wait long behind history.
	MaxLoad = 64 << 10
)

// The first byte of a frame. A reply has that of its request.
const (
	kindHello   = 1
	kindList    = 2
	kindFetch   = 3
	kindPut     = 4
	kindNotes   = 5
	kindNews    = 6
	kindParting = 7
)

// Request is a frame from a member, which sends the next only when it has the reply.
type Request interface {
	// Request encodes it.
	Request() []byte
}

// Hello begins a conversation, with the last mark that the member had from this hub.
type Hello struct{ Mark Mark }

// List asks for the entries beyond a cursor in each of the first few lanes.
type List struct {
	After []Seq
	// Brings counts the messages that the member has, and does not know to be here.
	// [Overdue] asks for the turn whatever is listed. A member sends that if it could
	// already bring one of them at its last complete listing.
	Brings uint64
}

// Overdue is more than any listing has.
const Overdue = MaxPage + 1

// Fetch asks for items that were listed.
type Fetch struct{ Seqs []Seq }

// Put asks that items be stored.
type Put struct{ Items []Item }

// ReadNotes asks for the notes beyond a cursor.
type ReadNotes struct{ After Seq }

// Request implements [Request].
func (h Hello) Request() []byte { return AppendMark([]byte{kindHello}, h.Mark) }

// Request implements [Request].
func (l List) Request() []byte {
	return binary.AppendUvarint(AppendList([]byte{kindList}, l.After, AppendSeq), l.Brings)
}

// Request implements [Request].
func (f Fetch) Request() []byte { return AppendList([]byte{kindFetch}, f.Seqs, AppendSeq) }

// Request implements [Request].
func (p Put) Request() []byte { return AppendList([]byte{kindPut}, p.Items, appendItem) }

// Request implements [Request].
func (n ReadNotes) Request() []byte { return AppendSeq([]byte{kindNotes}, n.After) }

// ParseRequest decodes a member's frame.
func ParseRequest(frame []byte) (req Request, _ error) {
	r := NewReader(frame)
	switch r.Uvarint() {
	case kindHello:
		req = Hello{ReadMark(r)}
	case kindList:
		req = List{ReadList(r, MessageLanes, ReadSeq), r.Uvarint()}
	case kindFetch:
		req = Fetch{ReadList(r, MaxPage, ReadSeq)}
	case kindPut:
		req = Put{ReadList(r, MaxPage, readItem)}
	case kindNotes:
		req = ReadNotes{ReadSeq(r)}
	default:
		r.fail()
	}
	return req, r.End()
}
