package handover_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
)

type hub struct {
	*handover.Follower
	t *testing.T
}

func newHub(t *testing.T, state []byte) hub {
	f, err := handover.NewFollower(firstTopic, state)
	require.NoError(t, err)
	return hub{f, t}
}

func (h hub) take(under handover.Topic, r handover.Report) (lacked []handover.Statement, changed bool) {
	reply, changed, err := h.Take(under, r.Bytes())
	require.NoError(h.t, err)
	r, err = handover.ParseReport(reply)
	require.NoError(h.t, err)
	return r.Statements, changed
}

// tell reports under the crew's first topic, as a member who trusts Ann.
func (h hub) tell(statements ...handover.Statement) (changed bool) {
	_, changed = h.take(firstTopic, handover.Report{Origin: origin, Lead: ann.Key.Pin(), Statements: statements})
	return changed
}

func TestAHubPinsTheFirstLeadNamedUnderItsTopic(t *testing.T) {
	h := newHub(t, nil)
	h.take(handover.Topic{9}, handover.Report{Lead: cat.Key.Pin()})
	assert.Zero(t, h.Lead())
	assert.True(t, h.tell())
	_, changed := h.take(firstTopic, handover.Report{Origin: origin, Lead: bob.Key.Pin(), Statements: []handover.Statement{bob.issues(1, 1)}})
	assert.False(t, changed)
	assert.Equal(t, ann.Key.Pin(), h.Lead())
	assert.Equal(t, firstTopic, h.Topic())
}

func TestAHubTrustsItsOperatorsLead(t *testing.T) {
	h := newHub(t, nil)
	h.tell()
	assert.True(t, h.Name(bob.Key.Pin()))
	assert.False(t, h.tell(ann.issues(1, 1)))

	byCat := cat.issues(1, 1)
	h.tell(bob.appoints(cat), byCat)
	h = newHub(t, h.State())
	assert.False(t, h.Name(bob.Key.Pin()))
	assert.Equal(t, cat.Key.Pin(), h.Lead())
	assert.True(t, h.Name(handover.Pin{}))
	assert.Equal(t, cat.Key.Pin(), h.Lead())
	assert.Equal(t, handoverIn(byCat).Topic, h.Topic())
}

func TestAHubFollowsAppointments(t *testing.T) {
	h, byCat := newHub(t, nil), cat.issues(1, 0, ann)
	h.tell(ann.appoints(bob))
	assert.True(t, h.tell(byCat, bob.appoints(cat)))
	assert.Equal(t, handoverIn(byCat).Topic, h.Topic())
	assert.Equal(t, []handover.Topic{firstTopic}, h.Former())
}

func TestAHubIgnoresAllButItsLeads(t *testing.T) {
	current := ann.issues(1, 0, bob)
	forged := dan.issues(2, 1, bob)
	forged.Signer = ann.Key
	elsewhere := mvds.GroupID{2}
	for name, r := range map[string]handover.Report{
		"a member":                   {Statements: []handover.Statement{dan.appoints(dan), dan.issues(2, 1, bob)}},
		"a removed lead":             {Statements: []handover.Statement{bob.issues(2, 1), bob.issues(2, 1, bob), bob.issues(2, 1, ann)}},
		"a removed lead's appointee": {Statements: []handover.Statement{bob.appoints(cat), cat.issues(2, 1, bob)}},
		"a wrong signature":          {Statements: []handover.Statement{forged}},
		"another crew":               {Origin: elsewhere, Statements: []handover.Statement{ann.signIn(elsewhere, handover.KindAppointment, dan.Key[:])}},
	} {
		h := newHub(t, nil)
		h.tell(ann.appoints(bob), current)
		r.Lead, r.Former = bob.Key.Pin(), []handover.Topic{{9}}
		_, changed := h.take(firstTopic, r)
		assert.False(t, changed, name)
		assert.Equal(t, handoverIn(current).Topic, h.Topic(), name)
	}
}

func TestAHubKeepsARivalUntilALeadJoinsIt(t *testing.T) {
	h, ours, rival, third := newHub(t, nil), ann.issues(1, 0, cat), bob.issues(1, 0, dan), bob.issues(2, 0, cat, dan)
	h.tell(ann.appoints(bob), ours)
	assert.True(t, h.tell(rival))
	assert.Equal(t, handoverIn(ours).Topic, h.Topic())
	lacked, _ := h.take(h.Topic(), handover.Report{Statements: []handover.Statement{ann.appoints(bob), ours}})
	assert.Equal(t, []handover.Statement{rival}, lacked)
	h.tell(third)
	assert.Equal(t, handoverIn(third).Topic, h.Topic())
}

func TestAHubKeepsTheLastFourTopics(t *testing.T) {
	h := newHub(t, nil)
	var topics []handover.Topic
	for i := range 6 {
		topics = append([]handover.Topic{h.Topic()}, topics...)
		h.tell(ann.issues(i+1, i+1))
	}
	assert.Equal(t, topics[:4], h.Former())

	skipped := handover.Topic{9}
	h.take(h.Topic(), handover.Report{Former: []handover.Topic{topics[0], skipped, h.Topic()}})
	assert.Equal(t, []handover.Topic{topics[0], skipped, topics[1], topics[2]}, h.Former())
}

func TestAHubGoesOnAfterARestart(t *testing.T) {
	before, current := newHub(t, nil), bob.issues(1, 0, ann)
	before.tell(ann.appoints(bob), bob.appoints(cat), current)
	h := newHub(t, before.State())
	assert.Equal(t, before.State(), h.State())
	lacked, changed := h.take(firstTopic, handover.Report{})
	assert.False(t, changed)
	assert.Equal(t, []handover.Statement{bob.appoints(cat), current, ann.appoints(bob)}, lacked)
	assert.False(t, h.tell(ann.issues(2, 1)))
	next := cat.issues(2, 1, ann)
	h.tell(next)
	assert.Equal(t, handoverIn(next).Topic, h.Topic())

	_, err := handover.NewFollower(firstTopic, before.State()[:100])
	assert.ErrorContains(t, err, "damaged")
}

func TestAHubsStateIsBounded(t *testing.T) {
	h, terms := newHub(t, nil), largestTerms(handover.Seed{1})
	for i := range 128 {
		h.tell(ann.signs(handover.Part{Terms: terms, First: beacons.Source(i)}))
	}
	assert.InDelta(t, handover.MaxReport, len(h.State()), 4<<10)

	// A full hub still follows, and then drops what is past.
	terms.Epoch, terms.Topic = 1, handover.Topic{9}
	h.tell(ann.signs(handover.Part{Terms: terms}))
	assert.Equal(t, terms.Topic, h.Topic())
	assert.Less(t, len(h.State()), 4<<10)
}

func TestASeasonDoesNotGrowAHubsState(t *testing.T) {
	h := newHub(t, nil)
	for i := range 50 {
		stranger := newMember(100 + i)
		h.tell(ann.issues(i+1, i+1), stranger.appoints(dan), stranger.issues(99, 99))
	}
	lacked, _ := h.take(h.Topic(), handover.Report{})
	assert.Equal(t, []handover.Statement{ann.issues(50, 50)}, lacked)
}

func FuzzFollower(f *testing.F) {
	next := ann.issues(2, 1, bob)
	f.Add(handover.Report{Statements: []handover.Statement{next, bob.issues(2, 1), cat.appoints(dan)}}.Bytes())
	f.Add(goldenReport().Bytes())
	current := ann.issues(1, 0, bob)
	statements := []handover.Statement{ann.appoints(bob), current}
	f.Fuzz(func(t *testing.T, report []byte) {
		h := newHub(t, nil)
		h.tell(statements...)
		before := h.State()
		if _, changed, err := h.Take(firstTopic, report); err != nil || !changed {
			require.Equal(t, before, h.State())
		}
		require.Contains(t, []handover.Topic{handoverIn(current).Topic, handoverIn(next).Topic}, h.Topic())
		require.Equal(t, h.State(), newHub(t, h.State()).State())
	})
}
