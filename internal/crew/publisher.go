package crew

import (
	"crypto/ed25519"

	"github.com/posse-mesh/posse/internal/signed"
	"github.com/posse-mesh/posse/mvds"
)

// publisher numbers and signs our messages, and appends them to the core.
type publisher struct {
	core          *mvds.Core
	clock         *clock
	group, origin mvds.GroupID

	key    ed25519.PrivateKey
	handle handle
	count  uint64 // of our last message
}

func newPublisher(core *mvds.Core, clock *clock, group, origin mvds.GroupID, key ed25519.PrivateKey) *publisher {
	return &publisher{core: core, clock: clock, group: group, origin: origin, key: key, handle: publicKeyOf(key).handle()}
}

// nextCount takes the count for a new message of ours, or of one of our phones.
func (p *publisher) nextCount(by phoneRef) uint64 {
	p.count++
	return uint64(by)<<phoneShift | p.count
}

// versionAfter returns a count that beats a given one. It is the seconds since 2025
// if that is more, so that it also beats those that a restored backup has forgotten.
func (p *publisher) versionAfter(last uint64) uint64 {
	const since = 1735689600
	return max(last+1, uint64(max(timestamp(p.clock.date())-since, 0)))
}

// observe takes the count of a stored message of ours, so that later ones go
// beyond it. That is how the count survives a restart or a restored backup.
func (p *publisher) observe(h header) { p.count = max(p.count, h.number()) }

// post appends a signed message with the next count and the current date.
func (p *publisher) post(k kind, content []byte) (mvds.ID, error) {
	return p.postBy(0, k, content)
}

// postBy is post for a message that one of our phones may have written.
func (p *publisher) postBy(by phoneRef, k kind, content []byte) (mvds.ID, error) {
	return p.postCounted(k, p.nextCount(by), content)
}

// unposted is the content of a message of ours that may yet be posted.
type unposted struct {
	kind    kind
	content []byte
	by      phoneRef
}

// writtenBy gives some messages a writer, and returns them.
func writtenBy(by phoneRef, messages []unposted) []unposted {
	for i := range messages {
		messages[i].by = by
	}
	return messages
}

func (p *publisher) postAll(messages []unposted) error {
	for _, msg := range messages {
		if _, err := p.postBy(msg.by, msg.kind, msg.content); err != nil {
			return err
		}
	}
	return nil
}

// next returns a draft with the next count and the current date.
func (p *publisher) next(k kind, content []byte) mvds.Message {
	return p.draft(k, p.nextCount(0), timestamp(p.clock.date()), content)
}

// postCounted is post for a kind that has counts of its own.
func (p *publisher) postCounted(k kind, count uint64, content []byte) (mvds.ID, error) {
	return p.postSigned(p.draft(k, count, timestamp(p.clock.date()), content))
}

// draft returns a message of ours that is not yet signed or sealed.
func (p *publisher) draft(k kind, count uint64, timestamp int64, content []byte) mvds.Message {
	return mvds.Message{Group: p.group, Timestamp: timestamp, Body: header{k, p.handle, count}.body(content)}
}

// postSigned signs a draft and appends it.
func (p *publisher) postSigned(draft mvds.Message) (mvds.ID, error) {
	return p.core.Append(p.sign(draft))
}

func (p *publisher) sign(draft mvds.Message) mvds.Message {
	draft.Body = signed.Sign(p.key, asSigned(draft, p.origin)).Body
	return draft
}
