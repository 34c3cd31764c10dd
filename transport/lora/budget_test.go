package lora

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

// logbook is the budget's slow twin: every transmission, in real time.
type logbook []struct{ start, end time.Duration }

// worstHour returns the most airtime in any rolling hour. That hour ends with a
// transmission.
func (l logbook) worstHour() (worst time.Duration) {
	for i, last := range l {
		var sum time.Duration
		for ; i >= 0 && l[i].end > last.end-time.Hour; i-- {
			sum += l[i].end - max(l[i].start, last.end-time.Hour)
		}
		worst = max(worst, sum)
	}
	return worst
}

// overload keeps a frame of each priority waiting, up to a given one.
func (s *station) overload(luck *rand.Rand, most transport.Priority) {
	s.out = s.out[:0]
	for p := most; p >= transport.History; p-- {
		f := transport.Frame{Data: make([]byte, luck.IntN(transport.RadioFrame+1)), Priority: p, Far: luck.IntN(2) == 0}
		if p == transport.Live {
			f = beacon(luck.IntN(1 << 30))
		}
		s.out = append(s.out, f)
	}
}

func TestNoRollingHourIsOverTheLimit(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		luck := rand.New(rand.NewPCG(seed, 0))
		ann := newStation(t, "ann", FloodConfig{})
		ann.duty = []float64{0.01, 0.1, 0.3}[seed%3]
		ann.restart(nil)

		var log logbook
		var boot time.Duration // in real time
		var saved []byte
		for most := transport.Urgent; boot+ann.now < 6*time.Hour; {
			ann.overload(luck, most)
			packet, wake := ann.Next(ann.now, ann)
			if packet == nil {
				ann.now = min(wake, ann.now+time.Minute)
			} else {
				// The modem waits for a clear channel.
				saved = ann.State(ann.now)
				start := ann.now + time.Duration(luck.IntN(2000))*time.Millisecond
				ann.now = start + field.Airtime(len(packet))
				log = append(log, logbook{{boot + start, boot + ann.now}}...)
				ann.Sent(ann.now)
			}
			switch luck.IntN(200) {
			case 0, 1: // a crash, and a quick start from the last save
				boot += ann.now
				ann.restart(saved)
			case 2:
				most = transport.Live + transport.Priority(luck.IntN(3))
			}
		}
		limit := time.Duration(ann.duty * float64(time.Hour))
		assert.LessOrEqual(t, log.worstHour(), limit, "seed %d", seed)
		assert.Greater(t, log.worstHour(), limit*8/10, "seed %d never came near it", seed)
	}
}

func TestAnUrgentFrameFindsRoomThroughOverload(t *testing.T) {
	t.Parallel()
	for _, duty := range []float64{0.01, 0.1} {
		ann, bob, cat := stations(t)
		ann.duty = duty
		ann.restart(nil)
		luck := rand.New(rand.NewPCG(1, 0))
		for call := range 4 {
			for end := ann.now + 70*time.Minute; ann.now < end; {
				ann.overload(luck, transport.Normal)
				ann.hear(flooded(bob.keys.seal(long{kindFar, name{byte(call)}, counter(ann.now / time.Second), nil})))
				ann.next(end)
			}
			if call%2 == 1 {
				ann.restart(ann.State(ann.now))
			}
			text := fmt.Sprint(call, strings.Repeat("!", transport.RadioFrame-1))
			ann.out = []transport.Frame{urgent(text)}
			packet, _ := ann.Next(ann.now, ann)
			heard := cat.hear(packet)
			require.Len(t, heard, 1, "duty %v, call %d", duty, call)
			assert.Equal(t, text, string(heard[0].Data))
		}
	}
}

func TestTheLowestPrioritiesGiveWayFirstAndComeBack(t *testing.T) {
	ann := newStation(t, "ann", FloodConfig{})
	for s := ann.Stats(0); s.Airtime < s.Budget/8; s = ann.Stats(ann.now) { // History uses its reserve.
		ann.send(transport.Frame{Data: []byte("x"), Priority: transport.History})
	}
	floors := []transport.Priority{transport.History}
	for ann.Stats(ann.now).Floor != transport.Urgent {
		ann.send(urgent("x"))
		if floor := ann.Stats(ann.now).Floor; floor != floors[len(floors)-1] {
			floors = append(floors, floor)
		}
	}
	assert.Equal(t, []transport.Priority{transport.History, transport.Live, transport.Normal, transport.Urgent}, floors)
	assert.Greater(t, ann.Stats(ann.now).Load, 1.0)

	later := ann.Stats(ann.now + time.Hour)
	assert.Zero(t, later.Airtime)
	assert.Equal(t, transport.History, later.Floor)
}

func TestHistoryKeepsATenthWhileBeaconsFillItsShare(t *testing.T) {
	t.Parallel()
	for _, far := range []bool{false, true} {
		ann := newStation(t, "ann", FloodConfig{})
		var history time.Duration // in the third hour
		for beacons := 0; ann.now < 3*time.Hour; beacons++ {
			airtime := field.Airtime(len(ann.send(beacon(beacons))))
			end := ann.now + 15*airtime // They ask for about 60% of the budget.
			ann.out = []transport.Frame{{Data: make([]byte, transport.RadioFrame), Priority: transport.History, Far: far}}
			if packet := ann.next(end); packet != nil && ann.now > 2*time.Hour {
				history += field.Airtime(len(packet))
			}
			ann.out, ann.now = nil, max(ann.now, end)
		}
		assert.InDelta(t, 0.1, float64(history)/float64(ann.Stats(ann.now).Budget), 0.02, "far: %v", far)
	}
}
