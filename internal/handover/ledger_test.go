package handover_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
)

func TestALedgerKeeps64AppointmentsOfEachSigner(t *testing.T) {
	l := &handover.Ledger{}
	for i := range 70 {
		s := dan.appoints(newMember(100 + i))
		require.Equal(t, i < 64, l.Add(s))
		require.False(t, l.Add(s))
	}
	assert.Len(t, l.Appointees(dan.Key), 64)
	assert.True(t, l.Add(ann.appoints(bob)))
}

func TestALedgerKeepsTheEightMostAdvancedHandoversOfEachSigner(t *testing.T) {
	l := ledgerOf(ann.issues(1, 0))
	for epoch := 2; epoch <= 20; epoch++ {
		require.True(t, l.Add(dan.issues(epoch, 0)))
	}
	assert.False(t, l.Add(dan.issues(12, 0)))
	for epoch := 2; epoch <= 20; epoch++ {
		assert.Equal(t, epoch > 12, l.Find(handoverIn(dan.issues(epoch, 0)).ID) != nil, epoch)
	}
	assert.NotNil(t, l.Find(handoverIn(ann.issues(1, 0)).ID))
}

func TestALedgerKeeps128PartsInOrder(t *testing.T) {
	l := &handover.Ledger{}
	for i := range 140 {
		s := ann.signs(handover.Part{First: beacons.Source(200 - i), Last: beacons.Source(200 - i)})
		require.Equal(t, i < 128, l.Add(s))
		require.False(t, l.Add(s))
	}
	h := l.Find(handoverIn(ann.signs(handover.Part{})).ID)
	require.Len(t, h.Parts, 128)
	for i, p := range h.Parts {
		require.EqualValues(t, 73+i, p.First)
	}
	_, ok := h.PartFor(72)
	assert.False(t, ok)
}

func TestACloneIsApart(t *testing.T) {
	first := ann.signs(handover.Part{})
	l := ledgerOf(first)
	clone := l.Clone()
	for _, s := range []handover.Statement{ann.signs(handover.Part{First: 9}), ann.appoints(bob), ann.issues(1, 0)} {
		assert.True(t, clone.Add(s))
		assert.True(t, l.Add(s))
	}
	assert.False(t, clone.Add(first))
}

func TestAChainIsShortestAndAvoidsTheRemoved(t *testing.T) {
	l := ledgerOf(ann.appoints(bob), bob.appoints(cat), cat.appoints(dan), cat.appoints(ann), bob.appoints(dan))
	chain, isLead := l.Chain(start, dan.Key)
	assert.True(t, isLead)
	assert.Equal(t, []handover.Statement{ann.appoints(bob), bob.appoints(dan)}, chain)

	withoutBob := handoverIn(ann.issues(1, 0, bob)).Position()
	assert.True(t, l.IsLead(withoutBob, ann.Key))
	for _, m := range []member{bob, cat, dan} {
		assert.False(t, l.IsLead(withoutBob, m.Key))
	}
}

func TestStatementsAreWhatAStragglerNeeds(t *testing.T) {
	past, current, ahead, rival := ann.issues(1, 0), bob.issues(2, 0, ann), cat.issues(3, 1, ann), cat.issues(1, 2)
	l := ledgerOf(ann.appoints(bob), bob.appoints(cat), dan.appoints(cat), past, rival, ahead, current, dan.issues(9, 9, ann))
	assert.Equal(t, []handover.Statement{bob.appoints(cat), current, ahead, rival, ann.appoints(bob)}, l.Statements(handoverIn(current).Position()))
}

// Whoever followed without the appointment would trust only Bob, even once Ann had removed him.
func TestAHandoverWaitsForItsLeadsAppointments(t *testing.T) {
	terms, _ := ledgerOf(ann.appoints(bob), bob.appoints(ann)).Join(start, bob.Key)
	h := handoverIn(bob.signs(handover.Part{Terms: terms}))
	l := ledgerOf(ann.appoints(bob))
	assert.Equal(t, handover.Untrusted, l.Relate(start, h))
	l.Add(bob.appoints(ann))
	assert.Equal(t, handover.Ahead, l.Relate(start, h))
}

func TestAPartialPositionLooksOnlyAtLaterEpochs(t *testing.T) {
	own := handoverIn(ann.issues(2, 1, dan))
	p := handover.Position{Lead: ann.Key.Pin(), Handover: own.ID, Terms: handover.Terms{Epoch: 2, Topic: own.Topic, Operation: own.Operation}}
	require.True(t, p.Partial())
	l := ledgerOf(ann.issues(3, 0, cat))
	assert.Equal(t, handover.Current, l.Relate(p, own))
	assert.Equal(t, handover.Past, l.Relate(p, handoverIn(ann.issues(1, 1, dan))))
	assert.Equal(t, handover.Ahead, l.Relate(p, handoverIn(ann.issues(3, 1, dan))))
	// A join from here would forget the removals that the position does not know of.
	assert.False(t, l.MustJoin(p, ann.Key))
	assert.True(t, l.MustJoin(own.Position(), ann.Key))
}

func TestJoinSaysWhoseOperationItTakes(t *testing.T) {
	p, rival := handoverIn(ann.issues(1, 0, dan)).Position(), bob.issues(4, 1, cat)
	l := ledgerOf(ann.appoints(bob), bob.issues(9, 9, ann))
	_, from := l.Join(p, ann.Key)
	assert.Nil(t, from)

	l.Add(rival)
	terms, from := l.Join(p, ann.Key)
	assert.Equal(t, handoverIn(rival), from)
	assert.Equal(t, handover.Terms{Epoch: 5, Operation: handover.Operation{Number: 1}, Removed: ids(cat, dan), Appointed: 1}, terms)
}

func TestCredentialsAreALeadsChainAndItsOwnAppointments(t *testing.T) {
	l := ledgerOf(ann.appoints(dan), ann.appoints(bob), bob.appoints(cat), cat.appoints(ann), cat.appoints(dan))
	want := []handover.Statement{ann.appoints(bob), bob.appoints(cat), cat.appoints(ann), cat.appoints(dan)}
	assert.Equal(t, want, l.Credentials(start, cat.Key))
}
