package handover

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

// MaxFormer is how many former secrets a node goes on listening under.
const MaxFormer = 4

// Follower is where a hub stands in one crew's handovers. It has no secret, and follows
// on signatures alone. It is not safe for concurrent use.
type Follower struct {
	saved  savedFollower
	ledger *Ledger
}

// savedFollower is what [Follower.State] encodes.
type savedFollower struct {
	Named      Pin          // the lead whom the operator last named
	Origin     mvds.GroupID // zero until a lead's statement has arrived
	Position   Position
	Former     []Topic // newest first
	Statements []Statement
}

// NewFollower returns the follower of a crew that a hub was told to serve under a topic. state
// is what [Follower.State] last returned for it, if anything.
func NewFollower(topic Topic, state []byte) (*Follower, error) {
	f := &Follower{saved: savedFollower{Position: Position{Terms: Terms{Topic: topic}}}}
	if len(state) > 0 {
		if err := gob.NewDecoder(bytes.NewReader(state)).Decode(&f.saved); err != nil {
			return nil, fmt.Errorf("handover: the saved state is damaged: %w", err)
		}
	}
	f.keep(f.saved.Statements)
	return f, nil
}

// State returns what must outlive a restart. It has at most about [MaxReport] bytes.
func (f *Follower) State() []byte {
	var b bytes.Buffer
	_ = gob.NewEncoder(&b).Encode(f.saved) // A buffer takes anything, and so does gob of these types.
	return b.Bytes()
}

// Topic returns the crew's current topic.
func (f *Follower) Topic() Topic { return f.saved.Position.Topic }

// Former returns the topics under which the crew's stragglers may come, newest first.
func (f *Follower) Former() []Topic { return slices.Clone(f.saved.Former) }

// Lead returns the lead who is trusted, or the zero Pin.
func (f *Follower) Lead() Pin { return f.saved.Position.Lead }

// Name takes the lead whom the operator names, or the zero Pin. Naming the same one again
// changes nothing, so the hub goes on following that lead's handovers and appointments.
func (f *Follower) Name(lead Pin) (changed bool) {
	changed = lead != f.saved.Named
	if f.saved.Named = lead; changed && lead != (Pin{}) {
		f.saved.Position.Lead = lead
	}
	return changed
}

// Take handles the report of someone who has shown the pass of one of the crew's topics. It
// returns a report of the statements that this one lacked, and whether the state has changed.
func (f *Follower) Take(under Topic, report []byte) (reply []byte, changed bool, _ error) {
	r, err := ParseReport(report)
	if err != nil {
		return nil, false, err
	}
	before := f.State()
	if under == f.Topic() && f.Lead() == (Pin{}) {
		f.saved.Position.Lead = r.Lead
	}
	f.learn(r)
	skipped := func(topic Topic) bool { return !slices.Contains(f.saved.Former, topic) }
	if under == f.Topic() && slices.ContainsFunc(r.Former, skipped) {
		f.noteFormer(slices.Concat(r.Former, f.saved.Former))
	}
	lacked := slices.DeleteFunc(slices.Clone(f.saved.Statements), func(s Statement) bool { return includes(r.Statements, s) })
	return Report{Statements: lacked}.Bytes(), !bytes.Equal(before, f.State()), nil
}

// learn takes the statements that a lead has signed, and follows as far as they go.
func (f *Follower) learn(r Report) {
	if f.saved.Origin != (mvds.GroupID{}) {
		r.Origin = f.saved.Origin
	}
	trial := f.ledger.Clone()
	r.Statements = slices.DeleteFunc(slices.Clone(r.Statements), func(s Statement) bool {
		return includes(f.saved.Statements, s) || !s.Authentic(r.Origin) || !trial.Add(s)
	})
	p := &f.saved.Position
	if !slices.ContainsFunc(r.Statements, func(s Statement) bool { return trial.IsLead(*p, s.Signer) }) {
		return
	}
	f.saved.Origin = r.Origin
	for ahead := trial.Select(*p, Ahead); len(ahead) > 0; ahead = trial.Select(*p, Ahead) {
		from := p.Topic
		*p = ahead[0].Position()
		f.noteFormer(append([]Topic{from}, f.saved.Former...))
	}
	f.keep(trial.Statements(*p))
}

func (f *Follower) noteFormer(topics []Topic) {
	f.saved.Former = nil
	for _, topic := range topics {
		if topic != f.Topic() && !slices.Contains(f.saved.Former, topic) && len(f.saved.Former) < MaxFormer {
			f.saved.Former = append(f.saved.Former, topic)
		}
	}
}

// keep makes the ledger hold as many of some statements as fit a report, and no others.
func (f *Follower) keep(statements []Statement) {
	fitting, _ := ParseReport(Report{Statements: statements}.Bytes()) // It reads what it has written.
	f.saved.Statements, f.ledger = fitting.Statements, &Ledger{}
	for _, s := range fitting.Statements {
		f.ledger.Add(s)
	}
}

func includes(statements []Statement, s Statement) bool {
	return slices.ContainsFunc(statements, func(other Statement) bool {
		return other.Signer == s.Signer && other.Timestamp == s.Timestamp && bytes.Equal(other.Body, s.Body)
	})
}
