package client

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/posse-mesh/posse/internal/mail/wire"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

const (
	placePrefix = "crew/mail/"
	// saveWait is how long a place waits for a commit to ride on, unless a listing of over
	// shortListing entries would have to be repeated.
	saveWait     = time.Minute
	shortListing = 16
	// maxRuns caps the runs that are saved. The messages of earlier ones may be put again.
	maxRuns = 1024
)

func placeName(hub transport.PeerID) string { return placePrefix + string(hub) }

// place is how far we have read and filled a hub. It is saved in the member's store, so a
// backup puts it back together with the messages that it speaks of.
//
// It is saved as its fields in order, with marks, numbers and lists as in package wire. The cursors
// say up to where each lane has been stored or refused, and the other two are the [filler]'s. Each
// run is how many Seqs are skipped before it, and then its length less 1.
type place struct {
	mark    wire.Mark
	cursors []wire.Seq
	since   mvds.Seq
	settled runs
}

func (p place) encode() []byte {
	b := wire.AppendList(wire.AppendMark(nil, p.mark), p.cursors, wire.AppendSeq)
	var last mvds.Seq
	return wire.AppendList(binary.AppendUvarint(b, uint64(p.since)), p.settled, func(b []byte, r run) []byte {
		b = binary.AppendUvarint(binary.AppendUvarint(b, uint64(r.first-last-1)), uint64(r.last-r.first))
		last = r.last
		return b
	})
}

func parsePlace(data []byte) (place, error) {
	const maxStep = 1 << 48 // so that no sum overflows
	r, last := wire.NewReader(data), mvds.Seq(0)
	p := place{mark: wire.ReadMark(r), cursors: wire.ReadList(r, wire.MessageLanes, wire.ReadSeq), since: mvds.Seq(r.Uvarint())}
	p.settled = wire.ReadList(r, maxRuns, func(r *wire.Reader) run {
		first := last + 1 + mvds.Seq(r.Number(maxStep))
		last = first + mvds.Seq(r.Number(maxStep))
		return run{first, last}
	})
	return p, r.End()
}

func (h *hub) saveBy(at time.Duration) { h.saveAt = min(h.saveAt, at) }

// save adds the place to the next commit, if it has changed. A mark that has only moved
// on within its epoch is no change.
func (h *hub) save() {
	if h.saveAt == mvds.Never {
		return
	}
	h.saveAt = mvds.Never
	h.filler.settled.tidy(h.index)
	cursors, settled := h.reader.cursors(), h.filler.settled
	p := place{wire.Mark{Epoch: h.status.Mark.Epoch}, cursors[:], h.filler.since, settled[max(len(settled)-maxRuns, 0):]}
	if gist := p.encode(); !bytes.Equal(gist, h.saved) {
		h.saved, p.mark = gist, h.status.Mark
		h.Owner.Put(placeName(h.name), p.encode())
	}
}

// KnowsHubs reports whether a store's State has a place at any hub.
func KnowsHubs(state map[string][]byte) bool {
	return slices.ContainsFunc(slices.Collect(maps.Keys(state)), func(key string) bool { return strings.HasPrefix(key, placePrefix) })
}

// Restore reads the places in the store's State. Of a hub whose place is damaged, nothing is known.
func (c *Client) Restore(state map[string][]byte) {
	for _, key := range slices.Sorted(maps.Keys(state)) {
		name, ours := strings.CutPrefix(key, placePrefix)
		if !ours {
			continue
		}
		p, err := parsePlace(state[key])
		if err != nil {
			continue
		}
		h, last := c.meet(transport.PeerID(name)), c.index.lastSeq()
		h.status.Mark, h.filler.since = p.mark, min(p.since, last)
		copy(h.reader.listed[:], p.cursors)
		for _, r := range p.settled {
			if r.first <= last { // A store that has lost its end gives those Seqs out again.
				h.filler.settled = append(h.filler.settled, run{r.first, min(r.last, last)})
			}
		}
	}
}
