package demo

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/posse-mesh/posse/node"
)

const cast = `Five real nodes, on simulated LoRa radios and libp2p over loopback.
Each radio reaches only the next. The terrain and the search so far are invented.

    Ana ==== IP ==== Ben ~~ radio ~~ Cho ~~ radio ~~ Dev ~~ radio ~~ Eli
    at base          gateway         walking         walking         walking
`

type story struct {
	*Crew
	began time.Time
	say   func(line string)
}

func (s story) tell(ctx context.Context) error {
	for _, scene := range []func(context.Context) error{s.positions, s.confirmed, s.catchingUp} {
		s.say("")
		if err := scene(ctx); err != nil {
			return err
		}
	}
	s.say("")
	s.say("They walk on until Ctrl-C. Hold SOS on one map and answer it on the other, send a text, or try:")
	s.say("    posse-node who --dir " + s.gateway().dir)
	return nil
}

func (s story) event(format string, values ...any) {
	s.say(fmt.Sprintf("%5.1f s  ", time.Since(s.began).Seconds()) + fmt.Sprintf(format, values...))
}

// positions lasts until base has a new fix of everyone.
func (s story) positions(ctx context.Context) error {
	seen := map[string]bool{s.base.name: true}
	return until(ctx, func() (bool, error) {
		for _, p := range s.base.Who() {
			known := slices.ContainsFunc(s.members, func(m *member) bool { return m.name == p.Name })
			if known && p.Fix != nil && p.Fix.Time.After(s.began) && !seen[p.Name] {
				seen[p.Name] = true
				s.event("%s sees %s at %.5f,%.5f, %.0f m from the hut", s.base.name, p.Name, p.Fix.Lat, p.Fix.Lon, p.Fix.DistanceM(hut))
			}
		}
		return len(seen) == len(s.members), nil
	})
}

// confirmed follows a text until every member has confirmed it.
func (s story) confirmed(ctx context.Context) error {
	id, err := s.send(ctx, "Sweep north as far as the river, then report.")
	if err != nil {
		return err
	}
	return s.follow(ctx, id, map[string]bool{}, 0)
}

// catchingUp sends a text while the last walker is out of range.
func (s story) catchingUp(ctx context.Context) error {
	nearest, stray := s.line[len(s.line)-2], s.stray()
	s.straying.Store(true)
	s.event("%s heads east, away from the line", stray.name)
	apartM := func() float64 { return stray.Who()[0].Fix.DistanceM(nearest.Who()[0].Fix.Position) }
	if err := until(ctx, func() (bool, error) { return apartM() > rangeM+10, nil }); err != nil {
		return err
	}
	s.event("%s is %.0f m from %s, and out of range", stray.name, apartM(), nearest.name)

	id, err := s.send(ctx, "Weather is turning. Back at the hut by five.")
	if err != nil {
		return err
	}
	told := map[string]bool{}
	if err := s.follow(ctx, id, told, 1); err != nil {
		return err
	}
	s.straying.Store(false)
	s.event("%s turns back. Nobody has to send it again", stray.name)
	return s.follow(ctx, id, told, 0)
}

func (s story) send(ctx context.Context, text string) (id string, err error) {
	ids, err := s.base.Send(ctx, "", text)
	if err != nil {
		return "", err
	}
	s.event("%s sends %q", s.base.name, text)
	return ids[0], nil
}

// follow tells of each holder that base learns of, until no more than a number
// of members are missing.
func (s story) follow(ctx context.Context, id string, told map[string]bool, missing int) error {
	return until(ctx, func() (bool, error) {
		m, err := s.base.message(id)
		if err != nil {
			return false, err
		}
		for _, name := range m.HeldBy {
			if !told[name] {
				told[name] = true
				s.event("  %s has it (%d of %d)", name, len(told), len(m.HeldBy)+len(m.Missing))
			}
		}
		if m.Delivered {
			s.event("  delivered to everyone")
		} else if len(m.Missing) <= missing {
			s.event("  still waiting for %s", strings.Join(m.Missing, ", "))
		}
		return len(m.Missing) <= missing, nil
	})
}

func (m *member) message(id string) (node.Message, error) {
	for message, err := range m.Messages() {
		if err != nil || message.ID == id {
			return message, err
		}
	}
	return node.Message{}, fmt.Errorf("%s has lost the text %s", m.name, id)
}

func until(ctx context.Context, done func() (bool, error)) error {
	for {
		if ok, err := done(); ok || err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(50 * time.Millisecond):
		}
	}
}
