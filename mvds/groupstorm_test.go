package mvds

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
)

var groupStorms = flag.Int("group-storms", 60, "how many seeds TestGroupStorms runs")

// groupStorm has members write, prune, leave, drop, unlist each other and restart at
// random, over a lossy link.
type groupStorm struct {
	*world
	luck    *rand.Rand
	all     []transport.PeerID
	open    bool
	now     int64
	everHad map[transport.PeerID]map[ID]bool
}

func (s *groupStorm) group(id GroupID, peers []transport.PeerID) Group {
	return Group{ID: id, Home: id == home, Peers: peers, Open: s.open}
}

func (s *groupStorm) step() {
	m, id := s.members[s.luck.IntN(len(s.members))], []GroupID{home, away}[s.luck.IntN(2)]
	_, notIn := m.group(id)
	switch act := s.luck.IntN(20); {
	case notIn != nil || act == 0:
		m.join(s.group(id, s.all))
	case act == 1:
		m.join(s.group(id, s.all[:s.luck.IntN(len(s.all))]))
	case act == 2:
		m.leave(id)
	case act == 3:
		m.dropAll(id)
	case act == 4:
		m.commit()
		m.restart()
	case act < 8:
		require.NoError(s.t, m.Prune(id, s.now-s.luck.Int64N(40)))
	default:
		for range []int{1, 1, 12}[s.luck.IntN(3)] {
			s.now++
			body := []string{"key a", "key b", "urgent", "plain", "plain", fmt.Sprintf("%200s", "long")}[s.luck.IntN(6)]
			m.append(Message{id, s.now, []byte(body)})
		}
	}
	s.run(time.Duration(s.luck.Int64N(int64(s.soon()))) >> s.luck.IntN(8))
}

// checkAcks checks that whoever is listed as a holder has had the message, or a newer version.
func (s *groupStorm) checkAcks() {
	for _, m := range s.members {
		for r := range m.store.Scan(0) {
			for _, holder := range m.Holders(r.ID) {
				require.True(s.t, r.Key != "" || s.everHad[holder][r.ID], "%s takes %s to hold %q", m.cfg.Self, holder, r.Body)
			}
		}
	}
}

// checkInStep checks that each has all that any has, within its own horizon.
func (s *groupStorm) checkInStep(id GroupID) {
	for _, m := range s.members {
		g, err := m.group(id)
		require.NoError(s.t, err)
		has := m.ids(id)
		require.Len(s.t, slices.Compact(slices.SortedFunc(slices.Values(has), func(a, b ID) int { return slices.Compare(a[:], b[:]) })), len(has))
		for _, other := range s.members {
			for _, r := range other.records(id) {
				newest, keyed := g.Newest(r.Key)
				got := slices.Contains(has, r.ID) || keyed && newest.Number > r.Version
				require.True(s.t, got || r.Timestamp < g.Horizon(), "%s lacks message %d of %s", m.cfg.Self, r.Timestamp-epoch, other.cfg.Self)
				require.False(s.t, slices.Contains(has, r.ID) && r.Timestamp < g.Horizon())
			}
		}
	}
}

func TestGroupStorms(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*groupStorms) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			media := []transport.Medium{direct, topic, radio, {MaxFrame: 64}, {MaxFrame: 64, Shared: true}, hub, {MaxFrame: 64, Shared: true, Addressed: true}}
			s := &groupStorm{
				world: newWorld(t, media[seed%7]), luck: rand.New(rand.NewPCG(seed, 1)), all: names("ann", "bob", "cat", "dan")[:2+seed%3],
				open: seed%4 == 0, now: epoch, everHad: map[transport.PeerID]map[ID]bool{},
			}
			s.seed, s.lose = seed, loseAtRandom(0.3, seed)
			for _, name := range s.all {
				s.everHad[name] = map[ID]bool{}
				s.add(Config{Self: name, Mode: Mode(seed / 7 % 2), Groups: []Group{}}).onStored = func(r Record) { s.everHad[name][r.ID] = true }
			}
			for range 80 {
				s.step()
				s.checkAcks()
			}
			for _, m := range s.members {
				m.join(s.group(home, s.all))
				m.join(s.group(away, s.all))
			}
			s.run(12 * time.Hour)
			s.assertQuiet()
			s.checkAcks()
			s.checkInStep(home)
			s.checkInStep(away)
		})
	}
}
