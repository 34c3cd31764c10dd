package client

import (
	"time"

	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// hub is what we know of one hub, and our conversation with it. That has one request
// at a time, so whatever matters most when a reply comes goes next.
type hub struct {
	*env
	name transport.PeerID

	status wire.Status // from its last reply
	reader *reader
	filler *filler
	notes  *notes

	saved  []byte        // the place as it was last saved
	saveAt time.Duration // when it is worth a commit of its own

	putAt    time.Duration // nothing is put before then
	putFails backoff
	conversation
}

type conversation struct {
	up, greeted bool
	asked       wire.Request // awaits its reply
	out         []byte       // the same, until it is pulled
	parcel      *parcel      // what it puts
}

func newHub(e *env, name transport.PeerID) *hub {
	return &hub{env: e, name: name, reader: newReader(e), filler: &filler{env: e}, notes: newNotes(e), saveAt: mvds.Never}
}

func (h *hub) begin() {
	h.conversation, h.putAt = conversation{up: true}, 0
	h.reader.begin()
}

// reading reports whether the hub may have mail for us that is not yet committed.
func (h *hub) reading() bool { return h.up && h.reader.busy() }

// tick does what is due, and reports whether that has made a frame.
func (h *hub) tick(all []*hub) bool {
	if h.reached(h.saveAt) {
		h.save()
	}
	if !h.reading() {
		h.notes.words.match()
	}
	if !h.up || h.asked != nil {
		return false
	}
	if h.asked = h.next(all); h.asked != nil {
		h.out = h.asked.Request()
	}
	return h.asked != nil
}

// next returns the request that matters most, or nil.
func (h *hub) next(all []*hub) wire.Request {
	if !h.greeted {
		return wire.Hello{Mark: h.status.Mark}
	}
	mayPut := h.reached(h.putAt)
	if mayPut {
		h.parcel = &parcel{limit: h.status.Limit}
		h.notes.packOwn(h.parcel)
		h.filler.pack(h.parcel, h.status)
		h.notes.packOthers(h.parcel)
		if len(h.parcel.items) > 0 {
			return wire.Put{Items: h.parcel.items}
		}
	}
	// Notes are about members, so they follow the profiles.
	if h.reader.hasKeyed() && h.notes.wantsRead(h.status.Members) {
		return wire.ReadNotes{After: h.notes.cursor}
	}
	if seqs := h.reader.toFetch(all); len(seqs) > 0 {
		return wire.Fetch{Seqs: seqs}
	}
	after := h.reader.toList()
	if after == nil {
		return nil
	}
	list := wire.List{After: after}
	if mayPut && len(after) == wire.MessageLanes {
		list.Brings = h.filler.brings(h.status)
	}
	return list
}

// receive takes a frame. Anything but what was asked for, or may come unasked, is ignored.
func (h *hub) receive(frame []byte) {
	if len(frame) == 0 {
		h.conversation = conversation{}
		return
	}
	reply, err := wire.ParseReply(frame)
	if err != nil {
		return
	}
	switch reply := reply.(type) {
	case wire.News:
		h.reader.listBy(h.about(listWait))
	case wire.Parting:
		h.notes.take(reply.Items)
	case wire.Welcome:
		if answers[wire.Hello](h, reply.Status) {
			h.onWelcome(reply)
		}
	case wire.Listing:
		if answers[wire.List](h, reply.Status) {
			h.onListing(reply)
		}
	case wire.Fetched:
		if answers[wire.Fetch](h, reply.Status) {
			h.reader.onFetched(reply)
			h.saveBy(h.now + saveWait)
		}
	case wire.Stored:
		if answers[wire.Put](h, reply.Status) {
			h.onPut(reply.OK)
		}
	case wire.NotesRead:
		if answers[wire.ReadNotes](h, reply.Status) {
			h.notes.onRead(reply)
		}
	}
}

// answers reports whether an R has been sent and awaits its reply, which has now come.
func answers[R wire.Request](h *hub, s wire.Status) bool {
	if _, ok := h.asked.(R); !ok || h.out != nil {
		return false
	}
	h.asked, h.status = nil, s
	return true
}

func (h *hub) onWelcome(w wire.Welcome) {
	if !w.Known {
		h.reader, h.filler, h.notes = newReader(h.env), h.filler.afresh(), newNotes(h.env)
		h.reader.begin()
		h.saveBy(h.now)
	}
	if w.Floor != 0 {
		h.filler.doubtVital()
	}
	h.greeted = true
	h.filler.begin()
	h.notes.begin()
}

func (h *hub) onListing(l wire.Listing) {
	for _, listed := range l.Entries {
		if e := h.index.find(listed.ID); e != nil {
			h.settle(e)
		}
	}
	h.reader.onListing(l)
	if h.saveBy(h.now + saveWait); len(l.Entries) > shortListing {
		h.saveBy(h.now)
	}
	if h.filler.turn = l.Turn; l.More {
		return
	}
	if h.filler.listed = h.index.lastSeq(); len(h.filler.lacking(h.status)) > 0 {
		h.reader.listBy(max(h.about(listWait), h.putAt))
	} else if l.Turn { // Any request gives it back.
		h.reader.listBy(h.now)
	}
}

func (h *hub) onPut(ok bool) {
	if !ok {
		h.putAt = h.about(h.putFails.next())
		h.filler.begin()
		h.notes.repack()
		return
	}
	h.putFails = backoff{}
	for _, e := range h.parcel.messages {
		h.settle(e)
	}
	h.notes.record(h.parcel.notes...)
	if h.parcel.inTurn {
		h.reader.listBy(h.now)
	}
}

// onStored takes a message that the member has just stored, perhaps out of some hub's mail.
func (h *hub) onStored(e *entry, first, byMail bool) {
	switch {
	case h.reader.onStored(e.item, first):
		h.settle(e)
	case !h.filler.needsTurn(e):
		h.filler.hasOwn = true
		if e.lane == wire.Keyed { // It may be a call, and the hub's disk may work again.
			h.putAt = 0
		}
	default: // Most likely its author has put it here. If not, the listing gets us the turn.
		h.reader.listBy(h.about(listWait))
	}
	h.notes.onStored(byMail)
}

// settle records that the hub has a message.
func (h *hub) settle(e *entry) {
	h.filler.settled.add(e.seq)
	if h.saveBy(h.now + saveWait); e.ours {
		h.saveBy(h.now) // The commit tells whoever is watching the message.
	}
}
