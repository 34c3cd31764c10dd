package mvds

import (
	"errors"
	"slices"

	"github.com/posse-mesh/posse/mvds/internal/wire"
)

var errDamaged = errors.New("mvds: the stored message is damaged")

// damage is what the store has failed to give back.
type damage struct {
	records    []damagedRecord
	unreadable uint64
}

// damagedRecord stays in the store until a good message takes its place. If its ID
// and its content disagree, we cannot tell which is wrong.
type damagedRecord struct {
	seq        Seq
	id, hashed ID
	group      GroupID
	timestamp  int64
	key        string
}

func (d damagedRecord) replacedBy(r Record) bool {
	return r.ID == d.id || r.ID == d.hashed || r.Key != "" && r.Key == d.key && r.Group == d.group
}

// replacedBy returns the places of the damaged records that some new ones replace.
func (d *damage) replacedBy(added []Record) (seqs []Seq) {
	for _, old := range d.records {
		if slices.ContainsFunc(added, old.replacedBy) {
			seqs = append(seqs, old.seq)
		}
	}
	return seqs
}

// mend forgets the damaged records that some stored ones have replaced.
func (d *damage) mend(stored []Record) {
	d.records = slices.DeleteFunc(d.records, func(old damagedRecord) bool { return slices.ContainsFunc(stored, old.replacedBy) })
}

// forget forgets the damaged records of a group that we have left.
func (d *damage) forget(group GroupID) {
	d.records = slices.DeleteFunc(d.records, func(r damagedRecord) bool { return r.group == group })
}

// takeBefore forgets a group's damaged records before a horizon, and returns their places.
func (d *damage) takeBefore(group GroupID, horizon int64) (seqs []Seq) {
	d.records = slices.DeleteFunc(d.records, func(r damagedRecord) bool {
		old := r.group == group && r.timestamp < horizon
		if old {
			seqs = append(seqs, r.seq)
		}
		return old
	})
	return seqs
}

// Verify reports whether a record that was read from the store still hashes to its ID.
// If not, it must not be used, and it is given to [Core.Distrust].
func (c *Core) Verify(r Record) bool {
	intact := r.Message.ID() == r.ID
	if !intact {
		c.Distrust(r)
	}
	return intact
}

// Distrust takes a stored record that is damaged. The core stops claiming to hold it,
// counts it in [Stats.Damaged], and replaces it with a peer's copy if an open group has one.
func (c *Core) Distrust(r Record) {
	hashed := r.Message.ID()
	for _, id := range []ID{r.ID, hashed} {
		if e := c.catalog.Find(wire.ID(id)); e != nil && e.Stored() && Seq(e.Seq) == r.Seq {
			c.exchange.Lose(e)
		}
	}
	if !slices.ContainsFunc(c.damage.records, func(d damagedRecord) bool { return d.seq == r.Seq }) {
		c.damage.records = append(c.damage.records, damagedRecord{r.Seq, r.ID, hashed, r.Group, r.Timestamp, r.Key})
	}
}

// read returns a message that is to be sent.
func (c *Core) read(seq Seq) (Record, error) {
	if r, ok := c.kept[seq]; ok {
		return r, nil
	}
	r, err := c.env.Get(seq)
	switch {
	case errors.Is(err, ErrNotFound): // The commit that is ending has replaced it.
	case err != nil:
		c.damage.unreadable++
	case !c.inMemory && !c.Verify(r):
		err = errDamaged
	}
	return r, err
}
