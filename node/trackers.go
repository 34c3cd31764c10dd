package node

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"fmt"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/crew"
)

// Tracker is a phone, or any other source of positions, that we speak for.
type Tracker struct {
	// ID and Name are those of its [Person].
	ID, Name string
	// Token is a secret by which the device proves which tracker it is. It is safe
	// in a URL, and is good until the tracker is removed.
	Token string
	// PageToken is a second secret, by which a person proves to be the tracker's [User]. Neither
	// token can be worked out from the other.
	PageToken string
}

// AddTracker makes a tracker, under a name that nobody in the crew has.
func (n *Node) AddTracker(ctx context.Context, name string) (Tracker, error) {
	var slot crew.Slot
	err := n.decide(ctx, func() (err error) {
		slot, err = n.member.AddTracker(name)
		return err
	})
	if err != nil {
		return Tracker{}, err
	}
	var p crew.Person
	n.driver.Do(func() { p, _ = n.member.OwnPerson(n.member.TrackKey(slot)) })
	return n.tracker(p), nil
}

// tracker derives the tokens from our key and the tracker's slot and tag, so they need not be stored.
func (n *Node) tracker(p crew.Person) Tracker {
	token := func(purpose string) string {
		input := append([]byte(purpose), byte(p.Slot))
		if p.Tag != 0 {
			input = binary.BigEndian.AppendUint32(input, uint32(p.Tag))
		}
		mac := hmac.New(sha256.New, n.identity.Seed)
		mac.Write(input)
		return codeEncoding.EncodeToString(mac.Sum(nil)[:15])
	}
	return Tracker{p.ID, p.Name, token("posse/1 tracker token"), "p-" + token("posse/1 page token")}
}

// Trackers lists our trackers by name.
func (n *Node) Trackers() []Tracker {
	var people []crew.Person
	n.driver.Do(func() { people = n.member.OwnTrackers() })
	var all []Tracker
	for _, p := range people {
		all = append(all, n.tracker(p))
	}
	return all
}

// TrackerByToken returns the tracker that has a token. How long it takes tells
// nothing of how near a wrong one was.
func (n *Node) TrackerByToken(token string) (Tracker, bool) {
	for _, t := range n.Trackers() {
		if subtle.ConstantTimeCompare([]byte(t.Token), []byte(token)) == 1 {
			return t, true
		}
	}
	return Tracker{}, false
}

// RemoveTracker stops speaking for a tracker, given by name or ID. Its track is kept.
func (n *Node) RemoveTracker(ctx context.Context, who string) error {
	return n.commit(ctx, n.about(who, func(p crew.Person) error { return n.member.RemoveTracker(p.Slot) }))
}

// ReportTracker takes a fix from one of our trackers, given by name or ID, and
// returns once it is durable or the disk has failed. With no time it is as of now, and so is
// one that jumps into the future. A late one joins the track and leaves the marker where it is.
func (n *Node) ReportTracker(ctx context.Context, who string, fix beacons.Fix) error {
	return despiteDisk(ctx, n.commit(ctx, func() error {
		p, ok := n.member.OwnPerson(who)
		if !ok || p.Slot == 0 {
			return errNoTracker(who)
		}
		err := n.reportDurably(p.Slot, fix, false)
		if after, _ := n.member.OwnPerson(p.ID); after.ClockLead > 0 && p.ClockLead == 0 {
			n.cfg.Logger.Warn(clockWarning(after))
		}
		return err
	}))
}

// HearTracker takes a sign of life from one of our trackers, given by name or ID,
// that has no fix to report. It waits for no disk.
func (n *Node) HearTracker(who string) error {
	return n.inMemory(n.about(who, func(p crew.Person) error { return n.member.HearTracker(p.Slot) }))
}

// about returns a step that concerns ourselves or one of our trackers.
func (n *Node) about(who string, do func(crew.Person) error) func() error {
	return func() error {
		p, ok := n.member.OwnPerson(who)
		if !ok {
			return errNoTracker(who)
		}
		return do(p)
	}
}

func errNoTracker(who string) error { return fmt.Errorf("this member has no tracker called %q", who) }
