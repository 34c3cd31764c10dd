package exchange

import (
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// pulls asks neighbours for what their digests show that we lack. A pull is
// a request that need not know the IDs: it says in a filter what we hold, and one
// named neighbour sends the rest. We have one pull out at a time.
//
// A session has two, so that a new message never waits for a backlog.
type pulls struct {
	scope
	pullRules
	gate *gate

	gaps     []gap // oldest first
	sources  perContact[source]
	asked    gap           // the pull whose answer has not ended, if from is set
	askedFar bool          // it was flooded, so its answer does not show that from hears us
	nextAt   time.Duration // no pull before then
	arrival  time.Duration // when a neighbour last sent a message that we lacked
	patience float64       // scales the wait of a small gap, so that neighbours differ

	last       *catalog.Entry // the latest message that was brought
	silences   int            // pulls in a row, from anyone, that had no answer
	deferredTo time.Duration  // until then, the backlog comes by other means
}

// pullRules are what differs between the two. Times are in turns.
type pullRules struct {
	priority transport.Priority
	rank     pacing.Rank
	timeout  float64 // for an answer to begin
	pause    float64 // after which an answer is taken to have lost its end
}

var (
	newPullRules     = pullRules{priority: transport.Normal, rank: pacing.AskNew, timeout: 5, pause: 5}
	backlogPullRules = pullRules{priority: transport.History, rank: pacing.AskBacklog, timeout: 10, pause: 30}
)

// source is how our pulls from one neighbour have gone.
type source struct {
	unanswered int           // pulls in a row
	fruitless  int           // pulls in a row that added nothing to our store
	brought    bool          // the last one brought a message, which may yet be stored
	hearsUs    bool          // it has answered one that was not flooded
	nextAt     time.Duration // its backoff ends
	busyUntil  time.Duration // it is answering, us or another
}

const (
	// MaxGaps is how many gaps are remembered. The oldest goes.
	MaxGaps = 32
	// nearPulls is how many pulls in a row a neighbour may leave unanswered before
	// any goes far.
	nearPulls = 2
	// maxPulls is how many in a row may bring nothing before we wait for a digest that
	// it sends unasked.
	maxPulls = 7
)

// noteDigest records what a neighbour holds of a span. If it holds less than we do,
// it is left to pull first. A digest that answers us ends the answer to our pull.
func (p *pulls) noteDigest(from *contact, set *catalog.Set, d wire.Digest, ours wire.Summary) {
	g, s := gap{sizes: p.pullSizes(), from: from, set: set, span: d.Span, theirs: d.Summary}, p.sources.of(from)
	s.busyUntil = 0
	if d.Answer && d.To == p.catalog.Self().Name && p.asked.from == from {
		p.drop(p.asked.sameAs)
		s.unanswered, s.hearsUs, p.silences = 0, s.hearsUs || !p.askedFar, 0
		p.asked, p.nextAt = gap{}, p.now+p.jitter(p.frameAirtime)
	}
	p.drop(g.sameAs)
	// If we do not store what it has, each answer would otherwise bring on the next pull.
	unasked := !d.Answer || d.To == from.Name
	if g.isOpen(ours) && (s.fruitless < maxPulls || unasked) {
		g.due = p.now + p.stagger()
		p.gaps = appendCapped(p.gaps, g, MaxGaps)
	}
}

// noteMessage records that a neighbour has sent a message that we lacked, whether
// we asked for it or another did. More may follow.
func (p *pulls) noteMessage(from *contact, e *catalog.Entry) {
	s := p.sources.of(from)
	p.last = e
	if p.asked.from == from {
		s.unanswered, s.nextAt, s.brought = 0, 0, true
	}
	s.busyUntil = p.now + p.about(p.turns(p.pause))
	p.nextAt = max(p.nextAt, p.now+p.about(p.turns(p.timeout/2+1)))
	p.arrival, p.patience = p.now, 0.75+p.rand.Float64()/2
}

// noteStored records that such a message was stored. One that was not, because a
// newer version beat it or the disk failed, would come again with every pull.
func (p *pulls) noteStored(from *contact) {
	if s := p.sources.of(from); s.brought {
		s.fruitless = 0
	}
	if len(p.gaps) > 0 && !p.multihop {
		p.wakeBy(p.now)
	}
}

// turns returns the time for some full frames. Off the radio that is not known, and is
// taken to be half of the least wait for a reply.
func (p *pulls) turns(n float64) time.Duration {
	if p.multihop {
		return p.frames(n)
	}
	return time.Duration(n * float64(p.retry/2))
}

// deferFor puts off our pulls.
func (p *pulls) deferFor(wait time.Duration) {
	p.deferredTo = p.now + wait
	p.wakeBy(p.deferredTo)
}

// committing reports whether the last answer has yet to be stored, so that a filter would
// ask for it again. A radio is slower than any disk.
func (p *pulls) committing() bool {
	if p.multihop || p.last == nil || p.last.Sendable() || p.catalog.Find(p.last.ID) != p.last {
		return false
	}
	p.wakeBy(p.now + p.turns(1)) // Nothing else would, if the commit fails.
	return true
}

// notePull waits for the answer to another's pull from a neighbour of ours, which
// we will overhear.
func (p *pulls) notePull(to *contact, set *catalog.Set, span wire.Span) {
	p.sources.of(to).busyUntil = p.now + p.about(p.turns(p.pause))
	for i := range p.gaps {
		if g := &p.gaps[i]; g.set == set && g.span == span {
			g.due = max(g.due, p.now+p.turns(p.timeout/2+1)+p.stagger())
		}
	}
}

// reset forgets how pulls from a neighbour have gone.
func (p *pulls) reset(c *contact) { *p.sources.of(c) = source{} }

// behind reports whether a neighbour is known to hold more of a set than we do.
func (p *pulls) behind(set *catalog.Set) bool {
	return slices.ContainsFunc(p.gaps, func(g gap) bool {
		return g.set == set && g.from.near(p.now) && g.theirs.Count > set.Summarize(g.span).Count
	})
}

// forgetLeft drops the gaps of the groups that we have left.
func (p *pulls) forgetLeft() { p.drop(func(g gap) bool { return g.set.Group.Left }) }

func (p *pulls) drop(test func(gap) bool) { p.gaps = slices.DeleteFunc(p.gaps, test) }
