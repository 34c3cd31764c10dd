package crew

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// stragglers is all that a member does under its former secrets. It gives the current handover
// to whoever is heard there, and takes only leads' statements and the calls of those who stay.
// It acks and relays nothing there.
type stragglers struct {
	core       *mvds.Core
	clock      *clock
	rand       *rand.Rand
	store      mvds.Store
	secrets    *secrets
	roster     *roster
	leads      *leads
	attendance *attendance
	links      []*link
	// check parses a message, and finds its author by the signature.
	check func(mvds.Message) (message, error)

	formers []*formerLink
	queues  []*replyQueue // by link
	// callsTurn means that a reply has gone ahead of the calls, and they are next.
	callsTurn bool
}

// formerLink is one link, under one former secret.
type formerLink struct {
	link     *link
	secret   transport.SecretID
	position handover.Position
	age      int // 0 for the newest former secret
	group    mvds.GroupID
	framer   *mvds.Framer

	heard map[beacons.Source]*straggler
	// owed are those whose parts have yet to reach us, and when they were last heard.
	owed map[beacons.Source]instant

	headAt instant // when the handover's head was last queued or overheard

	announceAt    time.Duration
	announcements int
}

// straggler is a name that has been heard under a former secret.
type straggler struct {
	heardAt, answeredAt instant
	answers             int
}

// begin starts afresh under the keyring's former secrets.
func (st *stragglers) begin() {
	st.formers, st.queues = nil, nil
	for _, l := range st.links {
		st.queues = append(st.queues, newReplyQueue(st.clock, l, st.leads.sealTo))
		for age, f := range st.secrets.Former {
			group := f.Position.Operation.Group(st.secrets.Origin)
			fl := &formerLink{
				link: l, secret: st.secrets.named(f.Secret).ID, position: f.Position, age: age, group: group,
				framer: mvds.NewFramer(l.medium, group), heard: map[beacons.Source]*straggler{}, owed: map[beacons.Source]instant{},
			}
			st.putOffAnnouncing(fl)
			st.formers = append(st.formers, fl)
		}
	}
}

// giveIfOurs sends a handover that we have just issued to everyone, without waiting to hear them.
func (st *stragglers) giveIfOurs() {
	for _, fl := range st.formers {
		if fl.age == 0 && st.secrets.Position.Issuer == st.roster.self.key.id() {
			for _, a := range st.attendance.staying()[1:] {
				st.give(fl, a.primary().short, 0, false)
			}
		}
	}
}

// replyWait spreads those who would give the same, so that the rest hear the first and cancel their own.
func (st *stragglers) replyWait(l *link) time.Duration {
	if l.radio {
		return jitter(st.rand, time.Duration(min(max(l.Sources, 4), 60))*l.Turn)
	}
	return jitter(st.rand, l.suppressionWindow())
}

// give queues, for the member with a name, all that it needs in order to follow, or to learn that
// it cannot. introduce adds the profiles that it may lack.
func (st *stragglers) give(fl *formerLink, name beacons.Source, wait time.Duration, introduce bool) {
	const headEvery = 40 // frames' time
	h, short := st.leads.current(), name
	if h == nil {
		return
	}
	a := st.roster.likelyMember(name)
	if a != nil {
		short = a.key.firstShortID()
	}
	if head, ok := h.Head(); ok && fl.link.radio && a != nil && a.canFollow() && st.attendance.isSealedTo(a) {
		if !st.clock.within(max(headEvery*fl.link.Turn, time.Second), fl.headAt) {
			fl.headAt = st.clock.instant()
			st.queue(fl, h, nil, wait, introduce, head)
			if introduce {
				st.introduce(fl, st.roster.self, nil, wait)
			}
		}
		st.queues[fl.link.id].addSeal(fl, a, wait)
	} else if part, ok := h.PartFor(short); ok {
		st.queue(fl, h, a, wait, introduce, part)
	} else if len(fl.owed) < maxSources {
		fl.owed[name] = st.clock.instant()
	}
}

func (st *stragglers) giveAll(fl *formerLink, wait time.Duration) {
	if h := st.leads.current(); h != nil {
		st.queue(fl, h, nil, wait, false, h.Parts...)
	}
}

// queue queues some parts, after the appointments that they need. to may be nil.
func (st *stragglers) queue(fl *formerLink, h *handover.Handover, to *member, wait time.Duration, introduce bool, parts ...handover.SignedPart) {
	statements := st.leads.ledger.Credentials(fl.position, h.Signer)
	for _, part := range parts {
		statements = append(statements, part.Statement)
	}
	for _, s := range statements {
		if !st.core.Holds(s.In(st.leads.publisher.group).ID()) {
			continue // Whoever hears it takes us to have it on disk.
		}
		if signer := st.roster.find(publicKey(s.Signer)); introduce && signer != nil {
			st.introduce(fl, signer, to, wait)
		}
		st.queues[fl.link.id].add(fl, s.In(fl.group), to, wait)
	}
}

// introduce queues a member's profile, if we have it.
func (st *stragglers) introduce(fl *formerLink, a, to *member, wait time.Duration) {
	if r, err := st.store.Get(a.primary().profileSeq); err == nil {
		r.Group = fl.group
		st.queues[fl.link.id].add(fl, r.Message, to, wait)
	}
}

// onStatements gives the parts that were owed, and have come.
func (st *stragglers) onStatements() {
	const patience = 10 * time.Minute
	for _, fl := range st.formers {
		owed, wait := fl.owed, st.replyWait(fl.link)
		fl.owed = map[beacons.Source]instant{}
		for _, name := range sortedKeys(owed) {
			if st.clock.within(patience, owed[name]) {
				st.give(fl, name, wait, false)
			}
		}
	}
}

// tick makes the announcements that are due, and adds to work what the links must do.
func (st *stragglers) tick(work *mvds.Work) {
	for _, fl := range st.formers {
		if st.clock.elapsed >= fl.announceAt {
			st.announce(fl)
		}
		work.Wake = min(work.Wake, fl.announceAt)
	}
	for id, q := range st.queues {
		if q.takeWake() {
			work.Pull = append(work.Pull, mvds.LinkID(id))
		}
		work.Wake = min(work.Wake, q.wakeAt)
	}
}

// announce gives the handover to someone who has not followed, though it has not been heard. It
// may have followed a rival, and then neither side would otherwise speak where the other listens.
func (st *stragglers) announce(fl *formerLink) {
	followed := st.attendance.followers()
	missing := slices.DeleteFunc(st.attendance.staying(), func(a *member) bool { return followed(a) || !a.canFollow() })
	if len(missing) > 0 {
		st.give(fl, missing[st.rand.IntN(len(missing))].primary().short, 0, false)
	}
	fl.announcements++
	st.putOffAnnouncing(fl)
}

// putOffAnnouncing waits longer each time, and under each older secret. One member in range
// announces for all, since hearing it puts the others off.
func (st *stragglers) putOffAnnouncing(fl *formerLink) {
	const first, mostDoublings = 75 * time.Second, 3
	wait := max(first, 45*fl.link.Turn) << (min(fl.announcements, mostDoublings) + fl.age)
	fl.announceAt = st.clock.elapsed + wait + jitter(st.rand, wait)
}

// onPeerUp announces soon on a link that has a new neighbour, unless it is a radio.
func (st *stragglers) onPeerUp(id mvds.LinkID) {
	for _, fl := range st.formers {
		if fl.link.id == id && !fl.link.radio {
			fl.announceAt = min(fl.announceAt, st.clock.elapsed+time.Second+st.replyWait(fl.link))
		}
	}
}

// pull returns a frame of a reply, if one is due.
func (st *stragglers) pull(id mvds.LinkID, room transport.Room) (transport.Frame, bool) {
	if len(st.formers) == 0 || room.Riding || room.Floor > transport.Normal {
		return transport.Frame{}, false
	}
	f, ok := st.queues[id].pull(func(a *member) bool { return st.attendance.heard[a] })
	f.From = peerName(st.roster.self.primary().short)
	return f, ok
}
