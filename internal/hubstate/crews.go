// Package hubstate keeps where a hub stands in the handovers of each of its crews, in
// memory and on its disk. It touches no network.
package hubstate

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"maps"
	"slices"
	"sync"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/topicname"
)

// Crew is where a hub stands with one crew.
type Crew struct {
	Configured, Current handover.Topic
	Former              []handover.Topic
	// Lead is the trusted lead's pin in hex, or empty.
	Lead string
}

// ParseLead reads a pin that is spelled as in [Crew.Lead].
func ParseLead(text string) (pin handover.Pin, _ error) {
	b, err := hex.DecodeString(text)
	if copy(pin[:], b); err != nil || len(b) != len(pin) || pin == (handover.Pin{}) {
		return handover.Pin{}, fmt.Errorf("a lead's pin is %d hex digits, and %.30q is not one", 2*len(pin), text)
	}
	return pin, nil
}

// Crews has a follower for each configured topic. It is not safe for concurrent use.
type Crews struct {
	logger    *slog.Logger
	dir       string      // empty if nothing is saved
	followers []*follower // in the order of their configured topics
}

type follower struct {
	*handover.Follower
	configured handover.Topic
	unsaved    bool
	failing    bool // a save has failed, and that has been logged
}

// New returns Crews that have none yet.
func New(logger *slog.Logger) *Crews { return &Crews{logger: logger} }

// Configure sets the directory, which may be empty, and the crews: their topics, each with
// the lead whom the operator names or the zero Pin.
func (cs *Crews) Configure(dir string, leads map[handover.Topic]handover.Pin) {
	moved, before := dir != cs.dir, cs.followers
	cs.dir, cs.followers = dir, nil
	known := sync.OnceValue(func() []*follower { return slices.Concat(before, stored(dir)) })
	for _, topic := range slices.SortedFunc(maps.Keys(leads), func(a, b handover.Topic) int { return bytes.Compare(a[:], b[:]) }) {
		var f *follower
		if i := slices.IndexFunc(before, func(f *follower) bool { return f.configured == topic }); i >= 0 {
			f = before[i]
			f.unsaved = f.unsaved || moved
		} else if f = cs.load(topic); f == nil {
			f = begin(topic, known(), leads)
		}
		f.unsaved = f.Name(leads[topic]) || f.unsaved
		cs.followers = append(cs.followers, f)
	}
	cs.Save()
}

// load returns the follower that was saved for a topic, or nil.
func (cs *Crews) load(topic handover.Topic) *follower {
	f, err := read(cs.dir, topic)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		aside, moving := setAside(cs.dir, topic)
		cs.logger.Warn("what the hub knew of a crew's handovers is damaged and has been set aside; its members will bring it again",
			"file", aside, "err", errors.Join(err, moving))
	}
	return f
}

// begin returns the follower of a topic that has none. If a crew that is no longer configured
// has come to that topic, the operator has only renamed it, and its lead and removals stand.
func begin(topic handover.Topic, known []*follower, configured map[handover.Topic]handover.Pin) *follower {
	for _, f := range known {
		if _, stays := configured[f.configured]; !stays && f.Topic() == topic {
			return &follower{Follower: f.Follower, configured: topic, unsaved: true}
		}
	}
	fresh, _ := handover.NewFollower(topic, nil) // Only a state can be wrong.
	return &follower{Follower: fresh, configured: topic}
}

// List returns the crews, in the order of their configured topics.
func (cs *Crews) List() (crews []Crew) {
	for _, f := range cs.followers {
		crews = append(crews, f.crew())
	}
	return crews
}

func (f *follower) crew() Crew {
	c := Crew{Configured: f.configured, Current: f.Topic(), Former: f.Former()}
	if lead := f.Lead(); lead != (handover.Pin{}) {
		c.Lead = lead.Hex()
	}
	return c
}

// Take handles the report of someone who has shown the pass of a topic, and saves what it
// changes. It returns the reply, and where those crews stood that have followed a handover.
//
// Every crew that has the topic hears it, since one crew can claim any topic as its own.
func (cs *Crews) Take(under handover.Topic, report []byte) (reply []byte, left []Crew, _ error) {
	defer cs.Save()
	var lacked handover.Report
	for _, f := range cs.followers {
		was := f.crew()
		if under != was.Current && !slices.Contains(was.Former, under) {
			continue
		}
		answer, changed, err := f.Take(under, report)
		if err != nil {
			return nil, nil, err
		}
		f.unsaved = f.unsaved || changed
		if f.Topic() != was.Current {
			left = append(left, was)
			cs.logger.Info("followed a handover", "topic", topicname.Of(f.Topic()), "from", topicname.Of(was.Current), "lead", f.crew().Lead)
		}
		parsed, _ := handover.ParseReport(answer) // The follower has just written it.
		lacked.Statements = append(lacked.Statements, parsed.Statements...)
	}
	return lacked.Bytes(), left, nil
}

// Save writes what is not yet on the disk. A failure is logged, and the hub goes on from
// memory: a crew that has changed its secret would otherwise have no hub.
func (cs *Crews) Save() {
	for _, f := range cs.followers {
		if cs.dir == "" || !f.unsaved {
			continue
		}
		err := write(cs.dir, f)
		switch topic := topicname.Of(f.configured); {
		case err != nil && !f.failing:
			cs.logger.Error("cannot save a crew's handovers, so a restart would forget the latest", "topic", topic, "err", err)
		case err == nil && f.failing:
			cs.logger.Info("a crew's handovers are saved again", "topic", topic)
		}
		f.unsaved, f.failing = err != nil, err != nil
	}
}

// Stored returns where a hub that is not running stands with a crew, as far as it has saved that.
func Stored(dir string, topic handover.Topic) Crew {
	if f, err := read(dir, topic); err == nil {
		return f.crew()
	}
	return Crew{Configured: topic, Current: topic}
}
