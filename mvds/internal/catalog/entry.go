package catalog

import (
	"math"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// Class says how hard a message is synced. The values are those of mvds.Class.
type Class uint8

// The classes of message that are stored.
const (
	Normal Class = iota
	Urgent
	Bulk
)

// Entry is what stays in memory of a message. The body stays in the store.
type Entry struct {
	ID        wire.ID
	Seq       Seq
	Timestamp int64
	Set       *Set
	Author    *Peer // who wants to learn its holders, or nil
	Receipts  Receipts
	Size      int32 // of the body
	Class     Class
	Prompt    bool // its ack does not wait for other traffic
	stored    bool
	kept      bool // in memory, because its commit failed
	first     bool // it is offered first, urgent or not
}

// Stored reports whether the message is committed, and not superseded since.
func (e *Entry) Stored() bool { return e.stored }

// Sendable reports whether the message is stored, or kept in memory until it can be.
// Only one that is stored may be acked.
func (e *Entry) Sendable() bool { return e.stored || e.kept }

// Receipts records what we do, on all links, to tell a message's author who
// holds it. It is not saved.
type Receipts struct {
	relayUntil time.Duration
	farOffers  uint8
	takenOver  bool
}

// RelayUntil has other peers' acks forwarded until at least the given time.
func (r *Receipts) RelayUntil(t time.Duration) { r.relayUntil = max(r.relayUntil, t) }

// Relaying reports whether other peers' acks are being forwarded.
func (r *Receipts) Relaying(now time.Duration) bool { return now < r.relayUntil }

// CountFarOffer records that we heard the message offered in a far frame.
func (r *Receipts) CountFarOffer() {
	if r.farOffers < math.MaxUint8 {
		r.farOffers++
	}
}

// FarOffers returns how many far offers of the message we have heard.
func (r *Receipts) FarOffers() int { return int(r.farOffers) }

// TakeOver records that we offer the message to distant peers, as its author does.
func (r *Receipts) TakeOver() { r.takenOver = true }

// TakenOver reports whether TakeOver has been called.
func (r *Receipts) TakenOver() bool { return r.takenOver }

// IsFirst reports whether peers need the message in order to judge others.
func (e *Entry) IsFirst() bool { return e.first }
