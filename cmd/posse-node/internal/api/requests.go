package api

import "time"

// Fix reports the position of the [User]. With no time it is as of now. One that is older
// than the last only joins the track.
type Fix struct {
	Place
	Time time.Time `json:"time,omitzero"`
	// For, if given, names a team that has reported this position by voice.
	For string `json:"for,omitempty"`

	AccuracyM  *float64 `json:"accuracy_m,omitempty"`
	AltitudeM  *float64 `json:"altitude_m,omitempty"`
	SpeedMPS   *float64 `json:"speed_mps,omitempty"`
	CourseDeg  *float64 `json:"course_deg,omitempty"`
	BatteryPct *float64 `json:"battery_pct,omitempty"`
}

// Mark sets or changes the marker with a name or, instead, an ID. It leaves alone whatever it does not give.
// With a place, it makes the marker if there is none of that name.
type Mark struct {
	Name string `json:"name,omitempty"`
	ID   string `json:"id,omitempty"`
	Place
	Kind *string `json:"kind,omitempty"`
	Note *string `json:"note,omitempty"`
}

// Send stores texts for a member, a phone, a guest or "guests" or, if To is empty, for the crew.
// One bad text refuses them all. A text has at most 1,000 bytes, less the name and 2 bytes if it is
// from a phone, and less 5 if it is to one. Those between two phones of one node still cross the links.
type Send struct {
	To    string   `json:"to,omitempty"`
	Texts []string `json:"texts"`
}

// Sent answers a [Send] with an id for each text.
type Sent struct {
	IDs []string `json:"ids"`
}

// Shown says that a phone's page has had some private texts on screen. Other IDs are passed over.
type Shown struct {
	IDs []string `json:"ids"`
}

// SOS raises a call for one of our trackers or, if Name is empty, ourselves.
type SOS struct {
	Name string `json:"name,omitempty"`
	Text string `json:"text,omitempty"`
}

// Answer tells the crew that a person has seen a call. If Call is not empty, it must
// be the id of that call.
type Answer struct {
	Name string `json:"name"`
	Call string `json:"call,omitempty"`
}

// Closing ends the call of someone who cannot cancel it.
type Closing struct {
	Name   string `json:"name"`
	Reason string `json:"reason,omitempty"`
}

// Named is a request that needs only a name.
type Named struct {
	Name string `json:"name"`
}

// Error is the body of every refusal.
type Error struct {
	// Code is the HTTP status.
	Code    int    `json:"-"`
	Message string `json:"error"`
}

func (e *Error) Error() string { return e.Message }
