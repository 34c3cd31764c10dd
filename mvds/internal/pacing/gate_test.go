package pacing

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

const frame = time.Second

var ranks = []Rank{Announce, AskBacklog, AnswerBacklog, AnnounceNew, AskNew, AnswerNew, Push} // lowest first

func among(neighbours int) Timing {
	return Timing{Rules: Radio, FrameAirtime: frame, Neighbours: neighbours}
}

// contend has senders of some ranks, who all hear each other and always have more
// to say, share a channel for a while. It returns each one's share of the time.
func contend(t Timing, senders ...Rank) []float64 {
	const while = 20_000 * frame
	luck := rand.New(rand.NewPCG(1, 0))
	gates, shares := make([]Gate, len(senders)), make([]float64, len(senders))
	for now := time.Duration(0); now < while; {
		first, start := 0, Never
		for _, i := range luck.Perm(len(gates)) {
			if at := max(gates[i].OpensAt(senders[i], t), now); at < start {
				first, start = i, at
			}
		}
		gates[first].Sent(start)
		for i := range gates {
			gates[i].Book(start, frame, t, luck.Float64())
		}
		now = start + frame
		shares[first] += float64(frame) / float64(while)
	}
	return shares
}

func sum(shares []float64) (total float64) {
	for _, s := range shares {
		total += s
	}
	return total
}

func TestAGreedySenderGetsItsShareAndNoMore(t *testing.T) {
	for _, c := range []struct {
		neighbours  int
		load, share float64
	}{
		{0, 0, 0.8}, {10, 0, 1 / 1.5}, {22, 0, 1 / 1.8}, {200, 0, 1 / 1.8},
		{10, 0.9, 1 / 1.5}, {10, 2, 1 / 3.0},
	} {
		timing := among(c.neighbours)
		timing.Load = c.load
		assert.InDelta(t, c.share, contend(timing, AnswerNew)[0], 0.005, "%+v", c)
	}
}

func TestNeighboursHaveTheShareTogether(t *testing.T) {
	t.Parallel()
	for neighbours, share := range map[int]float64{2: 1 / 1.3, 10: 1 / 1.5, 40: 1 / 1.8} {
		for _, r := range []Rank{AskBacklog, Push} {
			shares := contend(among(neighbours), slices.Repeat([]Rank{r}, neighbours+1)...)
			assert.InDelta(t, share, sum(shares), 0.005, "%d neighbours of rank %d", neighbours, r)
			assert.Greater(t, slices.Min(shares), 0.7*slices.Max(shares), "and it is split fairly")
		}
	}
}

func TestAHigherRankGoesFirst(t *testing.T) {
	for i := 1; i < len(ranks); i++ {
		low, high := ranks[i-1], ranks[i]
		var g Gate
		g.Book(0, 20*frame, among(1), 0)
		assert.Equal(t, 4*frame, g.HasRoomAt(low, among(1))-g.HasRoomAt(high, among(1)))

		shares := contend(among(1), low, high)
		assert.Greater(t, shares[1], 10*shares[0], "rank %d against %d", high, low)
	}
}

func TestWaitingNeighboursScatter(t *testing.T) {
	scatter := func(r Rank, neighbours int) time.Duration {
		var g Gate
		g.Book(0, frame, among(neighbours), 1)
		return g.OpensAt(r, among(neighbours)) - g.HasRoomAt(r, among(neighbours))
	}
	assert.Equal(t, 2*frame, scatter(Push, 2))
	assert.Equal(t, 17*frame, scatter(Push, 32))
	assert.Equal(t, 34*frame, scatter(Announce, 32), "a digest waits for a ride")
	assert.Equal(t, frame, scatter(AnswerNew, 32), "few have an answer")
	assert.Equal(t, frame, scatter(AnswerBacklog, 32))
}

func TestTheZeroGateIsOpen(t *testing.T) {
	var g Gate
	for _, r := range ranks {
		assert.LessOrEqual(t, g.OpensAt(r, among(10)), time.Duration(0))
	}
}

func TestSilenceEarnsNoCredit(t *testing.T) {
	var g Gate
	g.Book(time.Hour, 4*frame, among(0), 0)
	assert.Equal(t, time.Hour+5*frame, g.OpensAt(Announce, among(0)))
}

func TestBookingIsCapped(t *testing.T) {
	var g Gate
	for range 100 {
		g.Book(time.Hour, 10*frame, among(10), 0)
	}
	assert.Equal(t, time.Hour+30*frame, g.HasRoomAt(Announce, among(10)))
}

func TestPeersThatIgnoreTheGateLeaveUsATurnNowAndAgain(t *testing.T) {
	const neighbours = 10
	timing, luck := among(neighbours), rand.New(rand.NewPCG(1, 0))
	for _, r := range ranks {
		var g Gate
		g.Shut(0, timing)
		var turns []time.Duration
		for now := time.Duration(0); now < 1000*frame; now += frame {
			g.Book(now, frame, timing, luck.Float64())
			if g.OpensAt(r, timing) <= now {
				g.Sent(now)
				turns = append(turns, now)
			}
		}
		assert.GreaterOrEqual(t, len(turns), 1000/(maxBooked+neighbours), "rank %d", r)
		for i := 1; i < len(turns); i++ {
			assert.GreaterOrEqual(t, turns[i]-turns[i-1], (maxBooked+neighbours/2)*frame, "rank %d", r)
		}
	}
}

func TestShutHoldsEveryRankBack(t *testing.T) {
	var g Gate // Its last turn was long ago, which must not make it overdue.
	g.Shut(time.Hour, among(10))
	for _, r := range ranks {
		assert.Equal(t, time.Hour+30*frame-4*frame*time.Duration(r), g.OpensAt(r, among(10)))
	}
	assert.Greater(t, g.OpensAt(Push, among(10)), time.Hour)
}

func TestALowRankHasATurnThoughOnlyHighOnesHaveRoom(t *testing.T) {
	var g Gate
	var turns int
	timing := among(30)
	for now := time.Duration(0); now < 10_000*frame; now += frame {
		if now%(10*frame) == 0 { // Another's flood keeps it booked 20 to 30 frames ahead.
			g.Book(now, 7*frame, timing, 0.5)
		}
		if now > 100*frame && g.OpensAt(AskBacklog, timing) <= now {
			g.Sent(now)
			turns++
		}
	}
	assert.InDelta(t, 23, turns, 3)
}
