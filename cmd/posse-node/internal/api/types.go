// Package api holds the JSON types of a node's /api/v1, and a client for it.
//
// Times are in UTC. An unknown value is nil, but a list never is. Ages are in
// seconds as of the answer, and stay true when a clock is stepped. docs/api.md
// lists the routes, and which of these types each takes and answers.
package api

import (
	"time"

	"github.com/posse-mesh/posse/bridge"
)

// Prefix begins the path of every route.
const Prefix = "/api/v1"

// Limits on a request.
const (
	MaxBodyBytes = 1 << 20 // of JSON
	MaxTexts     = 500     // in one [Send]
	MaxPage      = 1000    // of texts in one page of the history
)

// Person is a member or a tracker.
type Person struct {
	// Name ends in # and a piece of the ID if two people share it.
	Name string `json:"name"`
	// Lat and Lon are the last known position, and FixTime is when it was measured.
	// HeardTime is the last sign of life.
	Lat       *float64   `json:"lat"`
	Lon       *float64   `json:"lon"`
	FixTime   *time.Time `json:"fix_time"`
	HeardTime *time.Time `json:"heard_time"`
	// Via is "radio", "ip", "self" or a program's own "link". It is nil for someone never heard.
	Via *string `json:"via"`
	// SOS and Call are nil unless one is raised.
	SOS  *SOSState `json:"sos"`
	Call *Call     `json:"sos_call"`
	// Away is true of a member whom the crew does not wait for, until it is next heard.
	Away bool `json:"away"`

	// ID never changes.
	ID string `json:"id"`
	// Owner names a tracker's member. It is nil for a member.
	Owner *string `json:"owner"`
	// ReportedBy is nil unless this is a team with only a voice radio. It names the member who last plotted it.
	ReportedBy *string `json:"reported_by"`
	// Guest is nil unless Owner bridges for this person. Anyone could claim a guest's name. If its
	// position has no FixTime, HeardTime is when that was reported.
	Guest *bridge.Network `json:"guest"`
	// Ours is true of the node's own member and its trackers.
	Ours      bool     `json:"ours"`
	FixAgeS   *float64 `json:"fix_age_s"`
	HeardAgeS *float64 `json:"heard_age_s"`
	// These are the latest known. Not every beacon carries them, so they may be older than
	// the fix, but an accuracy is always that fix's own. An altitude is above sea level.
	AltitudeM  *float64 `json:"altitude_m"`
	SpeedMPS   *float64 `json:"speed_mps"`
	CourseDeg  *float64 `json:"course_deg"`
	AccuracyM  *float64 `json:"accuracy_m"`
	BatteryPct *float64 `json:"battery_pct"`
}

// SOSState is how far a call has come.
type SOSState string

// The states of an SOS.
const (
	Raised   SOSState = "raised"
	Answered SOSState = "answered"
)

// Call is an SOS that has not been cancelled.
type Call struct {
	// ID differs each time it is raised.
	ID         string     `json:"id"`
	Text       string     `json:"text"`
	Time       *time.Time `json:"time"`
	AnsweredBy []string   `json:"answered_by"`
	// HeldBy names the members known to hold it or to have answered, and Missing the rest.
	HeldBy  []string `json:"held_by"`
	Missing []string `json:"missing"`
	// PositionFrom names the phone whose fix stands in for the caller's, if one does.
	PositionFrom *string `json:"position_from"`
}

// EndedCall is an SOS that has been cancelled. If only the cancel reached the
// node, it has no text, time or answers.
type EndedCall struct {
	ID         string     `json:"id"`
	Name       string     `json:"name"`
	PersonID   string     `json:"person_id"`
	Text       string     `json:"text"`
	Time       *time.Time `json:"time"`
	AnsweredBy []string   `json:"answered_by"`
	EndedTime  *time.Time `json:"ended_time"`
	// ClosedBy names the lead who ended it, if its caller did not, and Reason is that lead's.
	ClosedBy *string `json:"closed_by"`
	Reason   *string `json:"reason"`
}

// Message is a text that the node can read.
type Message struct {
	ID   string `json:"id"`
	From string `json:"from"`
	// To is nil for the whole crew.
	To   *string `json:"to"`
	Text string  `json:"text"`
	// Time is by the author's clock.
	Time *time.Time `json:"time"`
	// Guest is nil unless a guest wrote it. ToGuests means that To is "guests": it is for them all, and the crew reads it too.
	Guest    *bridge.Network `json:"guest"`
	ToGuests bool            `json:"to_guests"`
	// HeldBy names the members known to hold it, apart from its author. Those of a direct text include its carriers.
	HeldBy []string `json:"held_by"`
	// Delivered means that every other member who is known, and is not away, holds it.
	// Of a direct text, it means that the recipient's receipt has come.
	Delivered bool `json:"delivered"`
	// Shown means that it is a private text to a phone, whose page has had it on screen, or to a guest, who has been passed it.
	Shown bool `json:"shown"`
	// AtHub means that it is ours, and stored in some hub's mail. A hub is no holder, and may lose its mail.
	AtHub bool `json:"at_hub"`
	// Missing names those whom it is for that are not known to hold it, less any who are away.
	Missing []string `json:"missing"`
	// Ours means that the [User] wrote it.
	Ours bool `json:"ours"`
	// Late means that it was written in an earlier operation, where it had not got through.
	Late bool `json:"late"`
	// FromRemoved means that its author has been removed, before or after writing it.
	FromRemoved bool `json:"from_removed"`
	// FromID and ToID are the [Person.ID] of each.
	FromID string  `json:"from_id"`
	ToID   *string `json:"to_id"`
	// Seq rises in the order in which texts reach the node. Only a restored backup takes it back.
	Seq uint64 `json:"seq"`
}

// Marker is a named place that the crew shares.
type Marker struct {
	Name string     `json:"name"`
	Lat  float64    `json:"lat"`
	Lon  float64    `json:"lon"`
	By   string     `json:"by"`
	Time *time.Time `json:"time"`
	// ID never changes.
	ID string `json:"id"`
	// ByID is the [Person.ID] of By.
	ByID string `json:"by_id"`
	// Kind is a word in lower case, such as "start", "clue", "hazard" or "base".
	Kind *string `json:"kind"`
	Note *string `json:"note"`
}

// State is all that the page shows, apart from tiles and trails. Only the owner's has
// any Crew or Operations.
type State struct {
	Status     Status      `json:"status"`
	People     []Person    `json:"people"`
	Markers    []Marker    `json:"markers"`
	EndedCalls []EndedCall `json:"ended_calls"`
	Crew       []Member    `json:"crew"`
	Operations []Operation `json:"operations"`
	// Messages are the latest. They are left out of an event that has nothing
	// new to say about them.
	Messages []Message `json:"messages,omitzero"`
	// Plan is left out likewise. Its shapes have no Swept.
	Plan []Shape `json:"plan,omitzero"`
	// LastSeq is the highest [Message.Seq], which may not be among the latest.
	LastSeq uint64 `json:"last_seq"`
}
