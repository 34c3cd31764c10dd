package meshchat

import (
	"crypto/sha256"
	"slices"

	"github.com/posse-mesh/posse/internal/meshcipher"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

const (
	textHeadLen = 5 // stamp, kind and attempt
	attemptMask = 3
)

// Text is a person's text. On a channel its Body is "name: text", and anyone can write any name.
type Text struct {
	// Stamp is in Unix seconds, by a clock that may be years off.
	Stamp uint32
	// Attempt makes each try a new packet, which repeaters pass on and the recipient acks.
	Attempt uint8
	// Body has at most 160 bytes, and no NUL.
	Body string
}

// Plain returns the text as it is sealed.
func (t Text) Plain() []byte {
	if t.Attempt > attemptMask {
		return append(t.acked(), 0, t.Attempt)
	}
	return t.acked()
}

// acked returns the part that an ack covers.
func (t Text) acked() []byte {
	return append(append(le.AppendUint32(nil, t.Stamp), t.Attempt&attemptMask), t.Body...)
}

// ParseText reads a plain text, and refuses console commands and a room's posts.
func ParseText(plain []byte) (Text, bool) {
	if len(plain) < textHeadLen || plain[4] > attemptMask {
		return Text{}, false
	}
	t := Text{Stamp: le.Uint32(plain), Attempt: plain[4], Body: untilNUL(plain[textHeadLen:])}
	if tail := plain[textHeadLen+len(t.Body):]; len(tail) > 1 && tail[1]&attemptMask == t.Attempt {
		t.Attempt = tail[1]
	}
	return t, true
}

// Channel is the secret of a channel.
type Channel [16]byte

func (c Channel) name() byte { return sha256.Sum256(c[:])[0] }

// Seal returns the packet of a text. The same text always gives the same packet.
func (c Channel) Seal(t Text) meshcore.Packet {
	return flood(TypeChannelText, meshcipher.New(c[:]).Seal([]byte{c.name()}, t.Plain()))
}

// Open reads the payload of a text on this channel.
func (c Channel) Open(payload []byte) (Text, bool) {
	if len(payload) == 0 || payload[0] != c.name() {
		return Text{}, false
	}
	plain, _ := meshcipher.New(c[:]).Open(payload[1:])
	return ParseText(plain)
}

// Ack proves that a direct text was read. Every fourth attempt has the same one.
type Ack [4]byte

// Ack returns what confirms the text.
func (t Text) Ack(author Key) Ack {
	sum := sha256.Sum256(append(t.acked(), author[:]...))
	return Ack(sum[:])
}

// Confirm returns the payload of an ack for the text. A salt keeps it from being taken for an earlier packet.
func (t Text) Confirm(author Key, salt byte) []byte {
	ack, attempt := t.Ack(author), t.Attempt
	if attempt <= attemptMask {
		attempt = 0
	}
	return slices.Concat(ack[:], []byte{attempt, salt})
}

// ParseAck reads the payload of an ack, or of a multipart packet that holds one.
func ParseAck(t meshcore.Type, payload []byte) (Ack, bool) {
	if t == TypeMultipart && len(payload) > 0 {
		t, payload = meshcore.Type(payload[0]&0x0f), payload[1:]
	}
	if t != TypeAck || len(payload) < len(Ack{}) {
		return Ack{}, false
	}
	return Ack(payload), true
}
