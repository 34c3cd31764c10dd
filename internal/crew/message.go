package crew

import (
	"crypto/ed25519"
	"encoding/binary"
	"errors"
	"time"

	"github.com/posse-mesh/posse/internal/signed"
	"github.com/posse-mesh/posse/mvds"
)

var errMalformed = errors.New("crew: malformed message")

// header starts the body of every kind. The content follows, and then the
// signature if the kind has one.
type header struct {
	kind kind
	from handle
	// count numbers the author's messages. It makes each one unique, orders
	// those of one second, and is the version of those that have a key.
	count uint64
}

// A count that is in sequence has flags in its upper bits. Nothing that a person types can set them,
// and a release that does not know them sees only a larger number. The protocol fixes them.
const (
	toGuestsBit = 1 << 33 // A text is for all guests.
	lateBit     = 1 << 34 // A text or a payload was written in an earlier operation.
	phoneShift  = 35      // The [phoneRef] of its writer begins here.
	shownBit    = 1 << 63 // A receipt says that a phone has shown the text.
	guestBit    = 1 << 63 // A text is a guest's, and the rest of its count is as [guestCount] makes it.
)

// number returns the count without its upper bits.
func (h header) number() uint64 { return h.count % toGuestsBit }

func (h header) phone() phoneRef { return phoneRef(h.count >> phoneShift % (1 << phoneRefBits)) }

// inSequence reports whether the count is one of the sequence that an author's
// messages share. The other kinds have counts of their own.
func (h header) inSequence() bool {
	return h.kind != kindProfile && h.kind != kindSOS && h.kind != kindTracker && h.kind != kindTrack && h.guest() == 0
}

// body returns the header followed by some content.
func (h header) body(content []byte) []byte {
	b := append([]byte{byte(h.kind)}, h.from[:]...)
	return append(binary.AppendUvarint(b, h.count), content...)
}

// message is a parsed crew message.
type message struct {
	header
	raw     mvds.Message
	rules   kindRules
	content any // what rules.parse returned

	author *member // nil until it has been looked up
	// These are zero until the message is stored.
	id  mvds.ID
	seq mvds.Seq
}

// parseMessage does not check the signature.
func parseMessage(raw mvds.Message, kinds kindTable) (message, error) {
	r := &reader{data: raw.Body}
	h := header{kind: kind(r.byte()), from: r.handle(), count: r.uvarint()}
	rules := kinds.rules(h.kind)
	if rules.signed {
		r.dropLast(ed25519.SignatureSize)
	}
	content, err := rules.parse(r)
	if r.failed {
		err = errMalformed
	}
	return message{header: h, raw: raw, rules: rules, content: content}, err
}

// time returns when the message was written, or zero if its author did not know.
func (msg message) time() time.Time { return timeOf(msg.raw.Timestamp) }

// signer returns the candidate whose key signed the message, or nil. Only its
// two ends can check a sealed message, so for that the first candidate will do.
func (msg message) signer(candidates []*member, origin mvds.GroupID) *member {
	for _, a := range candidates {
		if !msg.rules.signed || signed.By(a.key, asSigned(msg.raw, origin)) {
			return a
		}
	}
	return nil
}

// asSigned returns a message in the group that its signature covers.
func asSigned(m mvds.Message, origin mvds.GroupID) mvds.Message {
	if kind(m.Body[0]).lasts() {
		m.Group = origin
	}
	return m
}
