package crew

import (
	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

// A call, kind 6, is the caller's slot (1), raised (flag), a length (1), a beacon of that length or
// none, and a text. Its count is the seconds since 2025, or one more than the last if that is higher,
// plus up to 255 at random. A cancel has raised 0, no beacon and no text, and its count is one more
// than the last. The beacon counts as carried, and only if it has that source's short ID.
//
// A member with no fix puts its freshest phone's in its own call. It marks that beacon as carried, and
// sets raised to the phone's slot. The fix is shown while the call stands, and does not enter the view.
//
// A call is urgent while it stands. The cancel that ends it, and the first answer to it, are urgent for
// ten minutes after a member stores them. Every other cancel and answer is sent as normal.
//
// sos_raise.go says how a call wins against one from before a restored backup.

// call is the content of a message that raises or cancels the SOS of one of its
// author's sources.
type call struct {
	slot   Slot
	raised bool
	beacon *beacons.Beacon // the caller's position, if any, so that it arrives with the call
	// lender is the tracker whose fix is in the beacon, if a member has none of its own.
	lender Slot
	text   string
}

// bytes encodes a lender without a field of its own, which not every release could
// read: the member's beacon is marked as carried, and the flag holds the slot.
func (c call) bytes() []byte {
	var position []byte
	raised := flag(c.raised)
	if c.beacon != nil {
		b := *c.beacon
		if c.lender != 0 {
			b.Carried, raised = true, byte(c.lender)
		}
		position = b.Bytes()
	}
	return append(appendField([]byte{byte(c.slot), raised}, position), c.text...)
}

func parseCall(r *reader) (call, error) {
	slot, raised := Slot(r.byte()), r.byte()
	c := call{slot: slot, raised: raised != 0}
	if field := r.field(); len(field) > 0 {
		b, err := beacons.Parse(field)
		if err != nil {
			return c, err
		}
		if c.beacon = &b; slot == 0 && b.Carried {
			c.lender = Slot(raised)
		}
	}
	c.text = string(r.rest())
	return c, checkText(c.text)
}

// verdict keeps a source's newest call or cancel, so a cancel wins even if it
// arrives before the call. Acks of a call are passed on to the caller.
func (sc *sosCalls) verdict(msg message, c call) (mvds.Verdict, error) {
	if msg.author == sc.roster.self {
		sc.checkIntent(msg, c)
	}
	v := mvds.Verdict{Class: mvds.Urgent, Key: verdictKey(kindSOS, msg.author.key[:], byte(c.slot)), Version: msg.count}
	if c.raised {
		v.Author = peerName(msg.author.primary().short)
	}
	return v, nil
}
