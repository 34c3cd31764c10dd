package handover

import (
	"errors"

	"golang.org/x/crypto/cryptobyte"

	"github.com/posse-mesh/posse/mvds"
)

// MaxReport is the most bytes in a report. Statements that do not fit are left out.
const MaxReport = 128 << 10

// Report is what a member and a hub tell each other of a crew's handovers. A hub's has only statements.
// From a member's, the hub learns the leads' keys, the IDs of the removed, and the size of the crew.
type Report struct {
	// Origin is the crew's first group, in which statements are signed.
	Origin mvds.GroupID
	// Lead is the one whom the member trusts.
	Lead Pin
	// Former are the topics of the member's former secrets.
	Former     []Topic
	Statements []Statement
}

// Bytes encodes the report:
//
//	32       origin
//	12       lead
//	1 + 32n  former topics: a count, and each
//
// The rest is statements: a signer's key (32), a timestamp (8), a length (2), and the body.
func (r Report) Bytes() []byte {
	var b cryptobyte.Builder
	b.AddBytes(r.Origin[:])
	b.AddBytes(r.Lead[:])
	b.AddUint8(uint8(len(r.Former)))
	for _, topic := range r.Former {
		b.AddBytes(topic[:])
	}
	for _, s := range r.Statements {
		const overhead = len(Key{}) + 8 + 2
		if len(b.BytesOrPanic())+overhead+len(s.Body) > MaxReport {
			break
		}
		b.AddBytes(s.Signer[:])
		b.AddUint64(uint64(s.Timestamp))
		b.AddUint16(uint16(len(s.Body)))
		b.AddBytes(s.Body)
	}
	return b.BytesOrPanic()
}

// ParseReport decodes a report. It checks no signature.
func ParseReport(s cryptobyte.String) (r Report, _ error) {
	var former uint8
	ok := len(s) <= MaxReport && s.CopyBytes(r.Origin[:]) && s.CopyBytes(r.Lead[:]) && s.ReadUint8(&former) && former <= MaxFormer
	for ; ok && former > 0; former-- {
		var topic Topic
		ok = s.CopyBytes(topic[:])
		r.Former = append(r.Former, topic)
	}
	for ok && !s.Empty() {
		var next Statement
		var timestamp uint64
		ok = s.CopyBytes(next.Signer[:]) && s.ReadUint64(&timestamp) && s.ReadUint16LengthPrefixed((*cryptobyte.String)(&next.Body))
		next.Timestamp = int64(timestamp)
		r.Statements = append(r.Statements, next)
	}
	if !ok {
		return Report{}, errors.New("handover: malformed report")
	}
	return r, nil
}
