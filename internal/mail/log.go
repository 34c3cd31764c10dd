package mail

import (
	"encoding/binary"
	"slices"

	"github.com/posse-mesh/posse/internal/mail/wire"
)

// Log stores one crew's items, and decides nothing. It is not safe for concurrent use.
type Log interface {
	// Update makes durable all that change does, or fails and changes nothing.
	// Meanwhile, reads see what has been done so far.
	Update(change func() error) error
	// Add, Drop and SetHead are only for use in an Update. Each Seq added is the highest yet.
	Add(wire.Seq, wire.Item) error
	Drop(wire.Seq) error
	SetHead(Head) error

	// Head returns what was last set, or the zero Head.
	Head() (Head, error)
	// Get returns an item, if there is one.
	Get(wire.Seq) (wire.Item, bool, error)
	// List returns the first count rows of a lane beyond a Seq.
	List(lane wire.Lane, after wire.Seq, count int) ([]Row, error)
	// InSlot returns the rows of a lane that have a [wire.Item.Slot], in order.
	InSlot(lane wire.Lane, slot wire.ID) ([]Row, error)
}

// Row is a stored item without its body.
type Row struct {
	wire.Entry
	Version uint64
	Size    int
}

// maxEpochs caps the epochs that a log remembers. To a member that has been away for
// more, the log seems wiped.
const maxEpochs = 64

// Head sums up a log.
type Head struct {
	// Epochs has the last mark of each, oldest first.
	Epochs []wire.Mark
	// Bytes adds up the items, by [wire.Item.Size].
	Bytes int64
	// Floor is [wire.Status.Floor].
	Floor uint64
	// FullAt is the quota under which an item was last evicted.
	FullAt int64
}

func (h Head) mark() wire.Mark {
	if len(h.Epochs) == 0 {
		return wire.Mark{}
	}
	return h.Epochs[len(h.Epochs)-1]
}

// knows reports whether the log has passed through a mark.
func (h Head) knows(m wire.Mark) bool {
	return m.Last == 0 || slices.ContainsFunc(h.Epochs, func(end wire.Mark) bool { return end.Epoch == m.Epoch && end.Last >= m.Last })
}

// inEpoch returns a copy that ends with an epoch.
func (h Head) inEpoch(epoch uint64) Head {
	h.Epochs = slices.Clone(h.Epochs)
	if len(h.Epochs) == 0 || h.mark().Epoch != epoch {
		h.Epochs = append(h.Epochs[max(len(h.Epochs)+1-maxEpochs, 0):], wire.Mark{Epoch: epoch, Last: h.mark().Last})
	}
	return h
}

// nextSeq gives out a Seq in the last epoch.
func (h *Head) nextSeq() wire.Seq {
	h.Epochs[len(h.Epochs)-1].Last++
	return h.mark().Last
}

// encode gives the fields in order, with the list, marks and numbers as in package wire.
func (h Head) encode() []byte {
	b := binary.AppendUvarint(wire.AppendList(nil, h.Epochs, wire.AppendMark), uint64(h.Bytes))
	return binary.AppendUvarint(binary.AppendUvarint(b, h.Floor), uint64(h.FullAt))
}

func parseHead(data []byte) (Head, error) {
	r := wire.NewReader(data)
	h := Head{wire.ReadList(r, maxEpochs, wire.ReadMark), int64(r.Number(1<<63 - 1)), r.Uvarint(), int64(r.Number(1<<63 - 1))}
	return h, r.End()
}
