package crew

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// sendSchedule decides when one of our sources next sends on one link.
type sendSchedule struct {
	notBefore time.Duration // holds back the first beacon

	// These describe the last beacon that fell due.
	sent       instant
	fixVersion int
	from       *beacons.Position
	waitFactor float64 // random and near 1, so that sources do not stay in step

	asap         bool    // send the next as soon as airtime allows
	awaitsCommit bool    // the last is issued, and goes out once it is durable
	detailAt     instant // when a beacon last carried the fix's detail
}

// dueOn returns when the source's next beacon is due on a link.
func (s *ownSource) dueOn(l *link) time.Duration {
	sched := &s.schedules[l.id]
	switch {
	case sched.sent == 0:
		return sched.notBefore
	case sched.asap:
		return time.Duration(sched.sent) + l.Least()
	}
	wait := l.Every()
	if s.fix != nil && sched.from != nil {
		wait = l.Wait(s.fix.DistanceM(*sched.from))
	}
	return time.Duration(sched.sent) + time.Duration(sched.waitFactor*float64(wait))
}

// onLinkUp delays our first beacon on a radio by a random time, because a whole
// crew may be switched on at once.
func (o *ownSources) onLinkUp(l *link) {
	if l.radio {
		o.inSlot(0).schedules[l.id].notBefore = o.clock.elapsed + jitter(o.rand, l.Least())
	}
}

// tick issues the beacons that are due.
func (o *ownSources) tick() {
	o.tickAt = mvds.Never
	for _, s := range o.all {
		o.tickAt = min(o.tickAt, o.issueIfDue(s))
	}
}

// issueIfDue issues one beacon for all the links on which the source is due, and
// returns when it is next due on any.
func (o *ownSources) issueIfDue(s *ownSource) (next time.Duration) {
	next = mvds.Never
	wanted := false
	for _, l := range o.links {
		sched := &s.schedules[l.id]
		newFix := sched.fixVersion != s.fixVersion
		// A tracker sends only new fixes, so that a silent one does not look alive.
		if !l.up || sched.awaitsCommit || s.slot != 0 && !newFix {
			continue
		}
		if s.dueOn(l) <= o.clock.elapsed {
			*sched = sendSchedule{
				sent: o.clock.instant(), fixVersion: s.fixVersion, waitFactor: 0.95 + 0.1*o.rand.Float64(),
				// A link that still has the last beacon queued needs no repeat of it.
				awaitsCommit: newFix || !l.queued(s.short),
				detailAt:     sched.detailAt,
			}
			if s.fix != nil {
				sched.from = &s.fix.Position
			}
			wanted = wanted || sched.awaitsCommit
		}
		next = min(next, s.dueOn(l))
	}
	if wanted {
		o.issue(s)
	}
	return next
}

// issuePending issues a beacon for each fix that has had none.
func (o *ownSources) issuePending() {
	for _, s := range o.all {
		if s.fixVersion != s.issuedVersion {
			o.issue(s)
		}
	}
}

// issue makes the source's next beacon, and adds its ts to the next commit.
//
// A new fix lends the beacon its time as the ts, which gives the shortest
// encoding. Otherwise the ts is about now, because others read it as a sign of
// life. It is backdated a little, so that a fix about to be reported is newer.
func (o *ownSources) issue(s *ownSource) {
	const backdate, maxFixAge = 2 * time.Second, 5 * time.Minute
	fix, at := s.currentFix(o.clock), o.clock.date().Add(-backdate)
	isNew := fix != nil && s.fixVersion != s.issuedVersion && beacons.Plausible(fix.Time) && at.Sub(fix.Time) < maxFixAge
	if isNew && beacons.TS(fix.Time.Unix()).After(s.last.TS) {
		at = fix.Time
	} else if s.undated {
		at = s.fix.Time
	}
	s.last = beacons.Beacon{Source: s.short, TS: s.last.TS.Next(at), Carried: s.slot != 0, Fix: fix}
	s.issued, s.issuedVersion = s.issued+1, s.fixVersion
	s.remember(s.last)
	o.save(s)
}

// commitStarted notes which beacons the commit is to make durable.
func (o *ownSources) commitStarted() {
	for _, s := range o.all {
		s.committing = s.issued
	}
}

// commitEnded sends the beacons that were waiting for it. They go even if it failed:
// a ts that is used again after a crash is soon put right, and silence is not.
func (o *ownSources) commitEnded() {
	for _, s := range o.all {
		s.committed = s.committing
		if !s.sendable() {
			continue
		}
		for _, l := range o.links {
			if sched := &s.schedules[l.id]; sched.awaitsCommit {
				sched.awaitsCommit, o.tickAt = false, 0
				sched.detailAt = l.flood(s.last, 0, sched.detailAt)
				l.noteOwnQueued()
			}
		}
	}
}

// sendLast sends each source's last beacon to one of a link's neighbours, or to all.
func (o *ownSources) sendLast(l *link, to transport.PeerID) {
	for _, s := range o.all {
		if s.sendable() {
			l.sendToNeighbours(s.last, to, 0)
		}
	}
}

// dueRepairs lists the last beacon of each tracker that has long been
// silent on a link, for the neighbours who missed it.
func (o *ownSources) dueRepairs(l *link) (due []dueRepair) {
	for _, s := range o.all {
		if sched := &s.schedules[l.id]; s.slot != 0 && s.sendable() && !o.clock.within(l.repairPeriod(), sched.sent) {
			due = append(due, dueRepair{Beacon: s.last, last: sched.sent, sent: func() { sched.sent = o.clock.instant() }})
		}
	}
	return due
}
