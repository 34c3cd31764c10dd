package node

import (
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
)

// Person is a member or a tracker, as we know it now.
type Person struct {
	// ID never changes. It is also the [Track.ID] of the person's track.
	ID string
	// Name ends in # and a piece of the ID if two people share it.
	Name string
	// Owner is the name of a tracker's member. It is empty for a member.
	Owner string
	// Voice is true of a team with only a voice radio. Its Owner is the member who last plotted it.
	Voice bool
	// Guest is the network of someone for whom Owner bridges. Anyone could claim a guest's Name, which is
	// marked as by [bridge.Network.Label] only if someone else has it. If Fix has no time, Heard is when it was reported.
	Guest bridge.Network
	// Ours is true of ourselves and our trackers.
	Ours bool

	// Fix is the last known position, or nil if there has never been one.
	Fix *beacons.Fix
	// Heard is when the person last gave a sign of life, or zero.
	Heard time.Time
	// The ages are nil if unknown. They stay true when a clock is stepped.
	FixAge, HeardAge *time.Duration
	Via              Via
	// SOS is nil unless one is raised.
	SOS *SOS
	// Away is true of a member whom the crew does not wait for, until it is next heard.
	Away bool
}

// Via is the way by which someone was last heard. It is empty for someone who
// never was.
type Via string

// The ways.
const (
	ViaSelf  Via = "self"
	ViaRadio Via = "radio"
	ViaIP    Via = "ip"
	ViaLink  Via = "link" // one of [Config.Links]
)

// Who lists every member and tracker, ourselves first and then by name. It leaves out the removed.
func (n *Node) Who() []Person {
	var people []Person
	n.driver.Do(func() {
		for _, p := range n.member.People() {
			people = append(people, Person{
				ID: p.ID, Name: p.Name, Owner: p.Owner, Voice: p.Voice, Guest: p.Guest, Ours: p.Ours, Fix: p.Fix, Heard: p.Heard,
				FixAge: p.FixAge, HeardAge: p.HeardAge, Via: Via(p.Via), SOS: publicSOS(p.SOS), Away: p.Away,
			})
		}
	})
	return people
}
