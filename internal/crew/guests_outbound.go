package crew

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/mvds"
)

const (
	// A text is given up once it is this old: one to all guests, and one to a single guest.
	allGuestsFor, oneGuestFor = time.Hour, 24 * time.Hour
	// leastTurn is how long a line may take to reach another bridge on the guests' own network.
	leastTurn = 10 * time.Second

	passedPrefix = "crew/passed/"
)

// Delivery is a message for one of our bridges to send.
type Delivery struct {
	Network bridge.Network
	bridge.Message
}

// deliveryID names a crew message to a bridge.
func deliveryID(id mvds.ID) string { return id.String()[:16] }

// outbound gives our bridges what the crew has for guests: in pieces, in order, and until it has gone.
type outbound struct {
	core    *mvds.Core
	clock   *clock
	roster  *roster
	texts   *texts
	sos     *sosCalls
	bridges *bridges
	list    *guestList
	send    func(Delivery)

	queue  []*outgoing
	passed map[string]bool // the messages that have been sent, by [outgoing.key]; kept in the store's State
	lines  map[heardLine]*copies
}

// outgoing is one message for one network.
type outgoing struct {
	Delivery
	to     *source // nil for all guests
	text   mvds.ID // zero for news of a call
	count  uint64  // [Heading.Count]
	author *member
	// stands is false once news of a call is out of date.
	stands func() bool

	sent    int     // how many of its pieces
	sending string  // the ID of the piece that a bridge has
	since   instant // when the next piece began to wait for our turn
	tries   int
	triedAt time.Duration
	retryAt time.Duration
}

func (o *outgoing) key() string { return string(o.Network) + "/" + o.ID }

// toldKey is put in [outbound.passed] once any piece of a call may have reached guests.
func (o *outgoing) toldKey() string { return o.key() + "-told" }

// destination is where a message goes. Those with the same one go one after another.
// News of calls has its own, so that no text delays it.
type destination struct {
	network bridge.Network
	to      *source
	call    bool
}

func (out *outbound) restore(state map[string][]byte) {
	for key := range withPrefix(state, passedPrefix) {
		out.passed[key] = true
	}
}

// addText queues a text, if it is for all guests or for one that we bridge for.
func (out *outbound) addText(t Text) {
	o := outgoing{text: t.ID, count: t.Count, author: t.author.member}
	if t.recipient.member == out.roster.self {
		o.to = t.recipient.source()
	}
	if t.Late || t.FromRemoved || !t.ToGuests && o.to == nil {
		return
	}
	o.Message = bridge.Message{ID: deliveryID(t.ID), Time: t.Time, From: t.From, FromID: t.FromID, Text: t.Text}
	for _, o.Network = range sortedKeys(out.bridges.ours) {
		out.add(o)
	}
}

// add keeps the queue in the order of writing, since a backlog arrives newest first.
func (out *outbound) add(o outgoing) {
	o.Time = cmp.Or(o.Time, out.clock.date())
	if !out.passed[o.key()] && out.wanted(&o) && !slices.ContainsFunc(out.queue, func(old *outgoing) bool { return old.ID == o.ID && old.Network == o.Network }) {
		i := slices.IndexFunc(out.queue, func(old *outgoing) bool {
			return old.sending == "" && old.sent == 0 && cmp.Or(old.Time.Compare(o.Time), cmp.Compare(old.count, o.count)) > 0
		})
		if i < 0 {
			i = len(out.queue)
		}
		out.queue = slices.Insert(out.queue, i, &o)
	}
}

func (out *outbound) wanted(o *outgoing) bool {
	age := out.clock.date().Sub(o.Time)
	switch {
	case o.stands != nil:
		return o.stands()
	case o.to != nil:
		return o.to.listed() && o.to.tag.network() == o.Network && age < oneGuestFor
	}
	return age < allGuestsFor
}

// tick starts the first message for each destination, and returns when it next has work.
func (out *outbound) tick() (next time.Duration) {
	next = mvds.Never
	if len(out.bridges.ours) == 0 {
		return next
	}
	out.addCallNews()
	maps.DeleteFunc(out.lines, func(_ heardLine, c *copies) bool { return !out.clock.within(linesFor, c.at) })
	out.queue = slices.DeleteFunc(out.queue, func(o *outgoing) bool { return o.sending == "" && !out.wanted(o) })
	busy := map[destination]bool{}
	for _, o := range slices.Clone(out.queue) {
		if d := (destination{o.Network, o.to, o.stands != nil}); !busy[d] {
			next = min(next, out.start(o))
			busy[d] = !out.passed[o.key()]
		}
	}
	return next
}

// start gives a bridge the next piece if that is due, and otherwise returns when it is.
func (out *outbound) start(o *outgoing) time.Duration {
	if o.sending != "" {
		return mvds.Never
	}
	medium, whole, due := out.bridges.ours[o.Network], o.Message, o.retryAt
	o.since = cmp.Or(o.since, out.clock.instant())
	if o.to != nil {
		var known bool
		if whole.To, known = out.list.address(o.to); !known {
			return mvds.Never
		} else if whole.To.ID == "" {
			whole.Text = "@" + whole.To.Name + " " + whole.Text
		}
	}
	pieces := whole.Split(medium.MaxLine)
	for o.to == nil && o.sent < len(pieces) && out.wasSent(medium, pieces[o.sent]) {
		o.sent, o.since = o.sent+1, out.clock.instant()
	}
	if o.Call && o.sent > 0 {
		out.markPassed(o.toldKey())
	}
	if o.sent >= len(pieces) {
		out.complete(o)
		return mvds.Never
	}
	if o.to == nil && medium.Copies > 0 {
		turns := out.bridges.turns(out.bridges.order(o.Network, o.author))
		due = max(due, o.since.elapsed()+time.Duration(turns)*max(out.bridges.turn()/4, leastTurn))
	}
	if due > out.clock.elapsed {
		return due
	}
	o.sending = pieces[o.sent].ID
	if o.Call {
		out.markPassed(o.toldKey())
	}
	out.noteOwn(o.Network, pieces[o.sent])
	out.send(Delivery{o.Network, pieces[o.sent]})
	return mvds.Never
}

// finish takes the outcome of a piece. After a failure it backs off if the piece was for one guest, who
// may be out of reach. One for all guests fails only while the bridge is down, and is soon tried again.
func (out *outbound) finish(d Delivery, ok bool) {
	i := slices.IndexFunc(out.queue, func(o *outgoing) bool { return o.Network == d.Network && o.sending == d.ID })
	if i < 0 {
		return
	}
	o, now := out.queue[i], out.clock.elapsed
	o.sending = ""
	if ok {
		o.sent, o.tries = o.sent+1, 0
		out.noteOwn(d.Network, d.Message)
		return
	}
	o.tries, o.triedAt, o.retryAt = o.tries+1, now, now+leastTurn
	if o.to != nil {
		o.retryAt = now + min(15*time.Second<<min(o.tries, 8), time.Hour)
	}
}

// onHeard brings forward the next try for a guest who turns out to be in reach.
func (out *outbound) onHeard(person Tag) {
	for _, o := range out.queue {
		if o.to != nil && o.to.tag == person {
			o.retryAt = min(o.retryAt, o.triedAt+time.Duration(o.tries*o.tries)*5*time.Second)
		}
	}
}

func (out *outbound) complete(o *outgoing) {
	out.queue = remove(out.queue, o)
	out.markPassed(o.key())
	if o.to != nil {
		out.texts.markShown(o.text, o.to.ref())
	}
}

func (out *outbound) markPassed(key string) {
	if !out.passed[key] {
		out.passed[key] = true
		out.core.Put(passedPrefix+key, []byte{1})
	}
}
