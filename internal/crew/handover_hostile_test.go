package crew_test

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// A puppet is an identity that a removed member makes afterwards.

func TestAPuppetWithAMembersNameIsNotSealedTheNextSecret(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy", "di")
	ana, bo, cy, di := crewOf[0], crewOf[1], crewOf[2], crewOf[3]
	for _, m := range crewOf {
		together(m)
	}
	ana.remove("cy")
	keys := []ed25519.PrivateKey{keyOf("puppet43288"), keyOf("puppet3077")} // A search of seconds found these, and their salts.
	var profiles []mvds.Message
	for i, salt := range []byte{210, 146} {
		require.Equal(t, crew.ShortIDWithSalt(keyOf("di"), byte(i)), crew.ShortIDWithSalt(keys[i], salt))
		profiles = append(profiles, cy.Member.ProfileWithSalt(keys[i], salt, fmt.Sprint("puppet", i)))
	}
	// The removed member gives each of two stragglers one profile. di moves to its next name, which puppet1 has.
	di.must(func(m *crew.Member) error { return m.ImportRaw(profiles[0]) })
	bo.must(func(m *crew.Member) error { return m.ImportRaw(profiles[1]) })
	together(ana, bo)
	w.until("ana has puppet1", func() bool { return ana.standing("puppet1").NeedsInvite })
	together(ana, bo, di)
	w.agree(ana, bo, di)
	w.run(time.Hour)
	ana.begin("second")
	w.agree(ana, bo, di)
	for i, key := range keys {
		p := w.add(fmt.Sprint("puppet", i), radio)
		p.Crew.Key, p.Crew.Lead = key, pinOf("ana")
		together(ana, bo, di, p)
		start(p)
		w.run(time.Hour)
		assert.NotEqual(t, ana.secret(), p.secret(), "puppet %d, made after the removal, has the secret", i)
		p.Crash()
	}
}

func TestALeadWithoutAllPartsSealsToNoPuppet(t *testing.T) {
	w := newWorld(t)
	crewOf := w.ledCrowd(20)
	ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
	ana.appoint("m1", crewOf...)
	together(slices.Concat(crewOf[:1], crewOf[3:])...)
	puppet := cy.invite("puppet", radio)
	together(bo, cy, puppet)
	ana.remove("m2")
	w.agree(slices.Concat(crewOf[:1], crewOf[3:])...)
	w.meet(puppet)
	w.until("the straggler knows it", func() bool { return bo.sees("puppet").ID != "" })
	together(ana, bo)
	together(puppet)
	together(cy)
	together(crewOf[3:]...)
	w.agree(ana, bo)
	require.True(t, bo.standing("m2").Removed)
	bo.refuses("let it sync", func(m *crew.Member) error { return m.BeginOperation("second") })
	w.until("it has the puppet's part", func() bool { return bo.standing("puppet").NeedsInvite })
	w.run(time.Hour)
	bo.begin("second")
	together(bo, puppet)
	w.run(time.Hour)
	assert.NotEqual(t, bo.secret(), puppet.secret(), "an identity made after the removal has the secret")
}

func TestAStragglerThatARemovedLeadHasLedOffIsWarned(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy")
	ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
	ana.appoint("bo", crewOf...)
	together(ana)
	together(bo, cy)
	ana.remove("bo")
	bo.must(func(m *crew.Member) error { return m.FollowLead("bo") })
	bo.begin("detour")
	w.agree(bo, cy)
	bo.Crash()
	together(ana, cy)
	assert.Equal(t, "ana", cy.awaitDispute(crew.SignerUnknown).By)
	cy.must(func(m *crew.Member) error { return m.FollowLead("ana") })
	w.agree(ana, cy)
}

func TestARemovedMemberWhoNeverLedCannotSplitTheCrew(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy")
	ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
	together(ana)
	together(bo, cy)
	ana.remove("cy")
	cy.must(func(m *crew.Member) error { return m.FollowLead("cy") })
	cy.remove("ana")
	bo.awaitDispute(crew.SignerUnknown)
	cy.Crash()
	together(ana, bo)
	w.agree(ana, bo)
	w.run(time.Hour)
	assert.Empty(t, ana.Member.Disputes())
	assert.Empty(t, bo.Member.Disputes())
}

// duringSwitch does a deed once the member has a new secret, just before it moves to the new operation.
func (m *member) duringSwitch(deed func(*crew.Member) error) {
	m.BeforeStep = func() {
		if m.secret() != secret {
			m.BeforeStep = nil
			require.Len(m.w, m.operations(), 1)
			require.NoError(m.w, deed(m.Member))
		}
	}
}

func TestACallMadeAsAnOperationBeginsReplacesTheOldOne(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(ip, "ana", "bo")
	ana, bo := crewOf[0], crewOf[1]
	bo.raise("sprained ankle")
	ana.awaitSOS("bo", true)
	bo.duringSwitch(func(m *crew.Member) error { return m.RaiseSOS(0, "now unconscious") })
	ana.begin("second")
	w.run(time.Hour)
	assert.Equal(t, "now unconscious", ana.sees("bo").SOS.Text)
}

func TestACancelMadeAsAnOperationBeginsStands(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(ip, "ana", "bo")
	ana, bo := crewOf[0], crewOf[1]
	bo.raise("help")
	ana.awaitSOS("bo", true)
	bo.duringSwitch(func(m *crew.Member) error { return m.CancelSOS(0) })
	ana.begin("second")
	w.run(time.Hour)
	assert.Nil(t, ana.sees("bo").SOS)
}

func TestWhatIsAcceptedAsAnOperationBeginsIsKept(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(ip, "ana", "bo", "cy")
	ana, bo := crewOf[0], crewOf[1]
	crewOf[2].Crash()
	w.run(time.Minute)
	var id mvds.ID
	bo.duringSwitch(func(m *crew.Member) (err error) {
		require.NoError(t, m.MarkAway("cy"))
		id, err = m.Send("", "text")
		require.NoError(t, err)
		return m.Mark("clue", place(1))
	})
	ana.begin("second")
	w.run(time.Hour)
	cfg := bo.Crew
	cfg.Rand = newRand()
	past, err := crew.LoadPast(cfg, bo.Store, bo.Member.Operations()[0], w.date())
	require.NoError(t, err)
	assert.Len(t, append(past.Markers(), bo.Member.Markers()...), 1, "marker")
	assert.True(t, bo.standing("cy").Away, "away")
	assert.True(t, slices.ContainsFunc(bo.records(), func(r mvds.Record) bool { return r.ID == id }), "the id that Send gave is stored")
}

func TestCallsGoOnThoughANewOperationCannotBeSaved(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		crewOf := w.led(has, "ana", "bo")
		ana, bo := crewOf[0], crewOf[1]
		bo.fillDisk()
		ana.begin("second")
		w.until("bo has the secret", func() bool { return bo.secret() == ana.secret() })
		w.run(time.Minute)
		bo.raise("help")
		ana.raise("help")
		w.run(time.Hour)
		assert.NotNil(w, ana.sees("bo").SOS, "its call is heard")
		assert.NotNil(w, bo.sees("ana").SOS, "it hears a call")

		bo.Disk = nil
		w.run(time.Minute)
		bo.restart()
		assert.Equal(w, []string{"first", "second"}, bo.operations())
		assert.NotNil(w, bo.sees("ana").SOS)
	})
}

func TestAMemberWithAFullDiskFollowsARemoval(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		crewOf := w.led(has, "ana", "bo", "cy")
		ana, bo := crewOf[0], crewOf[1]
		crewOf[2].Crash()
		bo.fillDisk()
		ana.remove("cy")
		w.run(time.Minute)
		bo.moveTo(place(3))
		w.run(time.Hour)
		assert.True(w, ana.seesAt("bo", place(3)), "its position is seen")
		ana.raise("help")
		bo.raise("help")
		w.run(time.Hour)
		assert.NotNil(w, ana.sees("bo").SOS, "its call is heard")
		assert.NotNil(w, bo.sees("ana").SOS, "it hears a call")
	})
}

func TestAStragglerWithANewSaltFollows(t *testing.T) {
	w := newWorld(t)
	crewOf := w.ledCrowd(36)
	ana, cy := crewOf[0], crewOf[1]
	var bo *member // One whose next name is in the other part than its first.
	for _, m := range crewOf[2:] {
		if a, b := crew.ShortIDWithSalt(m.Crew.Key, 0), crew.ShortIDWithSalt(m.Crew.Key, 1); bo == nil || max(a, b)-min(a, b) > distance(bo) {
			bo = m
		}
	}
	rest := slices.DeleteFunc(slices.Clone(crewOf), func(m *member) bool { return m == bo || m == cy })
	together(rest...)
	together(bo, cy)
	ana.remove("m1")
	w.agree(rest...)
	first := bo.short()
	twin, salt := keyOf("puppet62974"), byte(177)
	require.Equal(t, first, crew.ShortIDWithSalt(twin, salt))
	cy.must(func(m *crew.Member) error { return m.ImportRaw(m.ProfileWithSalt(twin, salt, "puppet")) })
	w.until("its name changes", func() bool { return bo.short() != first })
	cy.Crash()
	together(append(rest, bo)...)
	w.run(2 * time.Hour)
	assert.True(t, ana.secret() == bo.secret(), "it follows")
}

func TestAPuppetsAnswerIsNotShown(t *testing.T) {
	w := newWorld(t)
	crewOf := w.led(radio, "ana", "bo", "cy")
	ana, bo, cy := crewOf[0], crewOf[1], crewOf[2]
	puppet := cy.invite("puppet", radio)
	together(ana)
	together(bo, cy, puppet)
	ana.remove("cy")
	w.meet(puppet)
	bo.raise("help")
	puppet.awaitSOS("bo", true)
	puppet.answer("bo")
	w.run(10 * time.Minute)
	together(ana, bo)
	together(cy, puppet)
	w.agree(ana, bo)
	w.run(time.Hour)
	require.True(t, ana.standing("puppet").NeedsInvite)
	assert.Empty(t, ana.sees("bo").SOS.AnsweredBy)
}

func distance(m *member) beacons.Source {
	a, b := crew.ShortIDWithSalt(m.Crew.Key, 0), crew.ShortIDWithSalt(m.Crew.Key, 1)
	return max(a, b) - min(a, b)
}

func TestAStragglersCallRaisedOutOfReachIsHeardLater(t *testing.T) {
	onEachLink(t, func(w *world, has links) {
		ana, bo, cy := w.trio(has, has, has)
		cy.Crash()
		ana.must(func(m *crew.Member) error { return m.FollowLead("ana") })
		ana.remove("cy")
		w.run(time.Second)
		ana.Crash()
		bo.raise("help")
		w.run(time.Minute)
		start(ana)
		w.run(time.Hour)
		assert.NotNil(w, ana.sees("bo").SOS)
	})
}
