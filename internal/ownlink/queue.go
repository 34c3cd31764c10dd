package ownlink

import "github.com/posse-mesh/posse/transport"

// Caps on a queue. Past either the oldest parcel goes, and sync mends the loss.
const (
	maxQueued      = 1024
	maxQueuedBytes = 4 << 20
)

// A parcel is an envelope, and the carrier's peers to send it to.
type parcel struct {
	envelope []byte
	priority transport.Priority
	to       []transport.PeerID
}

// A queue holds parcels, oldest first. The zero value is empty.
type queue struct {
	parcels []parcel
	bytes   int
}

func (q *queue) push(p parcel) {
	q.parcels, q.bytes = append(q.parcels, p), q.bytes+len(p.envelope)
	for len(q.parcels) > maxQueued || q.bytes > maxQueuedBytes {
		q.pop()
	}
}

func (q *queue) pop() (p parcel, ok bool) {
	if ok = len(q.parcels) > 0; ok {
		p, q.parcels[0] = q.parcels[0], parcel{}
		q.parcels, q.bytes = q.parcels[1:], q.bytes-len(p.envelope)
	}
	return p, ok
}
