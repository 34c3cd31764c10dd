package crew

import (
	"math/rand/v2"
	"slices"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/mvds"
)

// maxStrangers caps the sources in the view that the roster does not name.
// Past it, the one first heard goes.
const maxStrangers = 512

// positions keeps the view, which is the newest beacon of every source but our
// own, and carries those beacons to the links and neighbours that lack them.
type positions struct {
	core   *mvds.Core
	clock  *clock
	rand   *rand.Rand
	links  []*link
	roster *roster
	own    *ownSources
	onFix  func(id string, fix beacons.Fix) // may be nil

	view      beacons.View
	sightings map[beacons.Source]*sighting // one for each source in the view
	order     []beacons.Source             // as first heard

	timers []linkTimers  // by link
	tickAt time.Duration // when tick next has work; zero for at once
}

func newPositions(
	core *mvds.Core, clock *clock, rand *rand.Rand, links []*link,
	roster *roster, own *ownSources, onFix func(string, beacons.Fix),
) *positions {
	return &positions{
		core: core, clock: clock, rand: rand, links: links, roster: roster, own: own, onFix: onFix,
		sightings: map[beacons.Source]*sighting{}, timers: make([]linkTimers, len(links)),
	}
}

// sighting is what we know of a source in the view, apart from its beacon.
type sighting struct {
	heard moment // its last sign of life
	fixed moment // when its fix was taken
	via   Via
	// advanced is when the view last took a beacon of it, and advancedBefore when it took the one before.
	advanced, advancedBefore instant
	// A radio leaves detail out of most beacons, so the last is kept.
	detail   beacons.Detail
	detailAt instant
	links    []linkHistory // by link
}

// linkHistory is when one link last carried one source's beacons, whoever sent them.
type linkHistory struct {
	firstHand    instant // a beacon that the source sent itself
	firstHandTS  beacons.TS
	flooded      instant // a beacon for the whole link
	repaired     instant // a repair, which only neighbours hear
	repairedByUs instant // a repair that we sent
	detailAt     instant // a beacon with detail, sent by us
	asked        bool    // a neighbour lacks it, and the budget had no room to answer
	behind       bool    // the view has a beacon that the link has not carried
}

// latest returns the view's beacon for a source, or the zero Beacon.
func (p *positions) latest(source beacons.Source) beacons.Beacon {
	b, _ := p.view.Get(source)
	return b
}

func (p *positions) history(source beacons.Source, l *link) *linkHistory {
	return &p.sightings[source].links[l.id]
}

// accept is the only way into the view, and reports whether the beacon was newer
// than the one held. via is empty if it did not come straight from a link.
func (p *positions) accept(b beacons.Beacon, via Via) bool {
	old := p.latest(b.Source)
	if b.Fix == nil {
		b.Fix = old.Fix // A source that has lost its fix keeps its last known position.
	}
	if !p.view.Accept(b) {
		return false
	}
	s := p.sightings[b.Source]
	if s == nil {
		s = p.addSighting(b)
	}
	s.advancedBefore, s.advanced = s.advanced, p.clock.instant()
	if via != "" {
		s.via = via
	}
	// A carried beacon may be days old, but its source was alive when it made it. A
	// date in the future says nothing, and would be taken for "just now".
	if made := b.TS.Time(); b.Carried && p.clock.aheadBy(made) == 0 && beacons.Plausible(made) && made.After(p.clock.dateOf(s.heard)) {
		s.heard = p.clock.moment(made)
	}
	if b.Fix == nil {
		return true
	}
	if old.Fix == nil || old.Fix.Position != b.Fix.Position || !old.Fix.Time.Equal(b.Fix.Time) {
		s.fixed = p.clock.moment(b.Fix.Time)
		s.detail.AccuracyM = nil // It is true of one fix only.
		p.notifyFix(b)
	}
	if hasDetail(b) {
		s.detail, s.detailAt = b.Fix.Detail, p.clock.instant()
	}
	return true
}

// acceptCarried takes a beacon that came inside a stored message, or out of the mail.
func (p *positions) acceptCarried(b beacons.Beacon) {
	b.Carried = true
	if p.accept(b, "") {
		p.save(b.Source)
	}
}

// addSighting starts the sighting of a source, given its first beacon.
func (p *positions) addSighting(b beacons.Beacon) *sighting {
	if named := p.roster.byShort; len(p.order) >= len(named)+maxStrangers {
		stranger := slices.IndexFunc(p.order, func(s beacons.Source) bool { return named[s] == nil })
		p.forget(p.order[stranger])
	}
	s := &sighting{links: make([]linkHistory, len(p.links))}
	for i := range s.links {
		s.links[i].firstHandTS = b.TS - 1 // A ts wraps around, so zero may not be older.
	}
	p.sightings[b.Source], p.order = s, append(p.order, b.Source)
	return s
}

// forget drops a source from the view and from the store.
func (p *positions) forget(source beacons.Source) {
	p.view.Forget(source)
	delete(p.sightings, source)
	p.order = remove(p.order, source)
	p.core.Put(viewKey(source), nil)
}

// onDescribed reports the fix of a source whose beacon came before its profile.
func (p *positions) onDescribed(s *source) { p.notifyFix(p.latest(s.short)) }

// notifyFix calls [Config.OnFix], if the beacon has a fix and we know whose it is.
func (p *positions) notifyFix(b beacons.Beacon) {
	if source := p.roster.identify(b.Source); source != nil && b.Fix != nil {
		p.addToTrack(source, *b.Fix, b.TS.Time())
	}
}

// addToTrack calls [Config.OnFix]. A guest's track goes by when an undated fix was reported.
func (p *positions) addToTrack(s *source, fix beacons.Fix, reported time.Time) {
	if s.tag.isGuest() && fix.Time.IsZero() && beacons.Plausible(reported) {
		fix.Time = reported
	}
	if p.onFix != nil {
		p.onFix(s.id(), fix)
	}
}

// of returns the whereabouts of any source, ours included.
func (p *positions) of(s *source) whereabouts {
	if p.roster.ours(s) {
		return p.own.whereabouts(s.slot)
	}
	return p.whereabouts(s)
}

// whereabouts is zero for a source never heard, or whose short ID collides.
func (p *positions) whereabouts(source *source) whereabouts {
	s := p.sightings[source.short]
	if s == nil || p.roster.identify(source.short) != source {
		return whereabouts{}
	}
	b := p.latest(source.short)
	return whereabouts{ts: b.TS, fix: s.withDetail(b.Fix, p.clock), via: s.via, fixed: s.fixed, heard: s.heard}
}

// heardSince reports whether a source has shown signs of life since a moment. A carried beacon
// may be old, and its date misleads if either clock is wrong. Two new ones in turn need no date.
// They count only for a while, since they may be two old ones that came by different ways.
func (p *positions) heardSince(source *source, since moment) bool {
	w := p.whereabouts(source)
	if s := p.sightings[source.short]; w.ts != 0 && p.clock.within(time.Hour, s.advancedBefore) && s.advancedBefore.elapsed() > since.at {
		return true
	}
	return w.heard.after(since)
}

// withDetail returns a copy of a fix, or nil. A fix with no detail is given the
// last one heard: all of it while it is recent, and later only the battery level.
func (s *sighting) withDetail(fix *beacons.Fix, c *clock) *beacons.Fix {
	if fix == nil {
		return nil
	}
	out := *fix
	switch {
	case out.Detail != (beacons.Detail{}):
	case c.within(2*detailEvery, s.detailAt):
		out.Detail = s.detail
	default:
		out.BatteryPct = s.detail.BatteryPct
	}
	return &out
}

// offGrid reports whether a source was last heard on a radio or on a link of the
// application's, and is not on IP itself.
func (p *positions) offGrid(source beacons.Source) bool {
	s := p.sightings[source]
	if s == nil || s.via != ViaRadio && s.via != ViaLink {
		return false
	}
	for _, l := range p.links {
		if l.via == ViaIP && p.clock.within(2*l.Every(), s.links[l.id].firstHand) {
			return false
		}
	}
	return true
}
