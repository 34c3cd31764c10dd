// Package doctor finds what is wrong with a node, and says what to do about it.
package doctor

import (
	"fmt"
	"strings"
	"time"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// Level says how much a finding matters.
type Level string

// The levels.
const (
	OK      Level = "ok"
	Warning Level = "warning" // may be as intended
	Problem Level = "problem"
)

// Finding is the outcome of one check.
type Finding struct {
	Check string `json:"check"`
	Level Level  `json:"level"`
	Text  string `json:"text"`
}

const (
	// silence is many beacons, even at a stretched interval.
	silence = 15 * time.Minute
	// skew is more than any delay between a clock's reading and ours.
	skew = time.Minute
	// recentClash is how long a clash is taken to be still going on.
	recentClash = time.Hour
)

type findings []Finding

func (f *findings) add(check string, level Level, format string, values ...any) {
	*f = append(*f, Finding{check, level, fmt.Sprintf(format, values...)})
}

func (f *findings) warnings(check string, sentences []string) {
	for _, sentence := range sentences {
		f.add(check, Warning, "%s", sentence)
	}
}

// Running judges a node by what it says of itself and of its crew.
func Running(s api.Status, people []api.Person) []Finding {
	var f findings
	f.add("node", OK, "running as %s", s.Name)
	if s.StoreError != nil {
		f.disk(*s.StoreError)
	}
	if s.NeedsInvite && len(s.Warnings) > 0 {
		f.add("invite", Problem, "%s", s.Warnings[0])
		s.Warnings = s.Warnings[1:]
	}
	f.warnings("data", s.Warnings)
	f.clock(s.Clock)
	f.clocksAhead(s.Clock, people)
	f.radio(s.Radio)
	f.radioHeard(s.Radio, s.Clock.Machine)
	f.peers(s.IP.Peers)
	f.gps(s.GPS)
	f.bridges(s.Bridges)
	if s.CoTError != nil {
		f.add("tak", Problem, "the feed is down: %s", *s.CoTError)
	}
	if s.CalTopoError != nil {
		f.add("caltopo", Warning, "positions are not being reported: %s. That is to be expected without internet.", *s.CalTopoError)
	}
	f.fix(people)
	f.crew(s, people)
	f.identity(s)
	return f
}

func (f *findings) clock(c api.Clock) {
	machine := c.Machine.UTC().Format(time.RFC3339)
	switch {
	case c.Date == nil:
		f.add("clock", Problem, "it reads %s, so texts and fixes have no date. Set it, or give --gps a receiver.", machine)
	case c.Date.Sub(c.Machine).Abs() > skew:
		f.add("clock", Warning, "it reads %s, but the node goes by %s, from GPS or from the crew", machine, c.Date.UTC().Format(time.RFC3339))
	default:
		f.add("clock", OK, "it reads %s", machine)
	}
}

// clocksAhead finds fixes from the future. A clock that is behind looks only like an old fix.
func (f *findings) clocksAhead(c api.Clock, people []api.Person) {
	for _, p := range people {
		if c.Date != nil && p.FixTime != nil && p.FixTime.Sub(*c.Date) > skew {
			f.add("clock", Warning, "the fix of %s is dated %s ahead. Their clock is fast, or ours is slow.", p.Name, p.FixTime.Sub(*c.Date).Round(time.Second))
		}
	}
}

func (f *findings) radio(r *api.Radio) {
	switch {
	case r == nil:
		f.add("radio", OK, "none is given")
		return
	case r.Error != nil:
		f.add("radio", Problem, "%s", *r.Error)
	case !r.Up:
		f.add("radio", Warning, "it is still being opened. Ask again in 10 s.")
	default:
		f.add("radio", OK, "%s, on %s", text(r.Firmware), text(r.Settings))
	}
	f.warnings("radio", r.Warnings)
}

func (f *findings) radioHeard(r *api.Radio, now time.Time) {
	if r == nil || !r.Up {
		return
	}
	switch {
	case r.HeardTime == nil && r.Foreign > 0:
		f.add("radio", Warning, "nobody of the crew has been heard, but %d packets of other people's have, so the radio works. "+
			"Check that the others are on, and joined by this crew's invite.", r.Foreign)
	case r.HeardTime == nil:
		f.add("radio", Warning, "nobody has been heard. Check the antenna, and that the others are on %s too. Try a few metres apart.", text(r.Settings))
	case now.Sub(*r.HeardTime) > silence:
		f.add("radio", Warning, "nobody has been heard for %s. The others may be out of range.", minutes(now.Sub(*r.HeardTime)))
	}
	if r.Slowed != nil {
		f.add("airtime", Warning, "beacons go only every %.0f s: %s. Faster --lora settings would allow more.", r.IntervalS, *r.Slowed)
	}
}

func (f *findings) peers(peers []api.Peer) {
	for _, p := range peers {
		addrs := strings.Join(p.Addrs, " ")
		if p.Up {
			f.add("peer", OK, "%s", addrs)
		} else {
			f.add("peer", Problem, "%s is unreachable: %s. Check that it runs, that no firewall blocks it, and that it serves this crew: a hub needs the topic in its `for`.", addrs, text(p.Error))
		}
	}
}

func (f *findings) bridges(bridges []api.Bridge) {
	for _, b := range bridges {
		if b.Error != nil {
			f.add("guests", Problem, "%s: %s", b.Network.Title(), *b.Error)
		} else if len(b.Warnings) == 0 {
			f.add("guests", OK, "ready for %s", b.Network.Title())
		}
		f.warnings("guests", b.Warnings)
	}
}

func (f *findings) gps(g *api.GPS) {
	switch {
	case g == nil:
		return
	case g.Error != nil && g.Kind == "replay":
		f.add("gps", Warning, "%s", *g.Error)
	case g.Error != nil:
		f.add("gps", Problem, "%s", *g.Error)
	case !g.Connected:
		f.add("gps", Warning, "the receiver has said nothing yet")
	case g.FixTime == nil:
		f.add("gps", Warning, "the receiver answers, but has no fix. Give it a few minutes under open sky.")
	default:
		f.add("gps", OK, "%s, with a fix at %s", g.Kind, g.FixTime.UTC().Format(time.RFC3339))
	}
	if g.WrongDate {
		f.add("gps", Warning, "the receiver's date is wrong, as after a week rollover. The node corrects it.")
	}
	if g.BadLines > 0 {
		f.add("gps", Warning, "%d damaged lines were skipped. If that grows, check the cable.", g.BadLines)
	}
}

func (f *findings) fix(people []api.Person) {
	for _, p := range people {
		switch {
		case !p.Ours || p.ReportedBy != nil || p.Guest != nil:
		case p.Lat == nil && p.Owner != nil:
			f.add("fix", Warning, "the phone %s has never reported. It needs a node with --lan, on its own network.", p.Name)
		case p.Lat == nil:
			f.add("fix", Warning, "we have no fix, so we are not on the map. Give --gps, or use `posse-node fix LAT,LON`.")
		case seconds(p.FixAgeS) > silence:
			f.add("fix", Warning, "the last fix of %s is %s old", p.Name, minutes(seconds(p.FixAgeS)))
		default:
			f.add("fix", OK, "%s is on the map", p.Name)
		}
	}
}

func (f *findings) crew(s api.Status, people []api.Person) {
	var others, heard int
	for _, p := range people {
		if !p.Ours && p.Owner == nil {
			others++
			if p.HeardAgeS != nil && seconds(p.HeardAgeS) <= silence {
				heard++
			}
		}
	}
	switch {
	case heard > 0:
		f.add("crew", OK, "%d of %d other members heard in the last %.0f minutes", heard, others, silence.Minutes())
	case others > 0:
		f.add("crew", Warning, "nobody heard in the last %.0f minutes, or since this operation began", silence.Minutes())
	case s.Radio == nil && len(s.IP.Peers) == 0:
		f.add("crew", Warning, "nobody heard yet. Others join by `posse-node invite`, and link by --radio, --lan or --peer.")
	default:
		f.add("crew", Warning, "nobody heard yet. Check that the others run, and joined by this crew's invite.")
	}
}

func (f *findings) identity(s api.Status) {
	switch {
	case s.Clashes == 0:
		f.add("identity", OK, "no other node has been heard using ours")
	case seconds(s.ClashAgeS) > recentClash:
		f.add("identity", Warning, "another node used our id until %s ago", minutes(seconds(s.ClashAgeS)))
	default:
		f.add("identity", Problem, "our id clashes: another node has used it %d times. Once is normal after restoring a backup. "+
			"If this directory or SD card was cloned, give the copy a new directory and `posse-node init --invite`.", s.Clashes)
	}
}

func text(s *string) string {
	if s == nil {
		return "no answer yet"
	}
	return *s
}

func seconds(s *float64) time.Duration {
	if s == nil {
		return 0
	}
	return time.Duration(*s * float64(time.Second))
}

func minutes(d time.Duration) string { return strings.TrimSuffix(d.Round(time.Minute).String(), "0s") }
