package cot

import (
	"math"
	"strconv"
	"time"
)

// viaServer is the endpoint of a contact who is reached through the server that named it.
const viaServer = "*:-1:stcp"

func (p Person) uid() string { return ours + p.ID }

// event shows where p is. With chat, it also makes p a contact.
func (p Person) event(chat bool) event {
	fix := p.Fix
	e := event{UID: p.uid(), Type: typePerson, How: "m-g", Point: at(fix.Position, fix.AccuracyM), dated: fix.Time.UTC(), owner: p.ID}
	if !p.Reported.IsZero() {
		e.How, e.dated = "m-p", p.Reported.UTC() // relayed, and perhaps from no GPS
	}
	contact := []string{"callsign", p.Name}
	if chat {
		contact = append(contact, "endpoint", viaServer)
	}
	e.add("contact", "", contact...)
	e.add("__group", "", "name", "Yellow", "role", "Team Member")
	if fix.BatteryPct != nil {
		e.add("status", "", "battery", strconv.FormatFloat(*fix.BatteryPct, 'f', 0, 64))
	}
	if fix.CourseDeg != nil && fix.SpeedMPS != nil {
		e.add("track", "", "course", decimal(math.Mod(*fix.CourseDeg, 360)), "speed", decimal(*fix.SpeedMPS))
	}
	e.add("remarks", p.remarks())
	return e
}

// unplaced makes a contact of someone with no position. Only a position event
// does that, so it is at 0,0 with unknown errors, as ATAK's own is without a fix.
func (p Person) unplaced() event {
	e := p.event(true)
	e.How, e.Point, e.life = "h-g-i-g-o", nowhere, personLife
	return e
}

// remarks give the fix's time, as TAK shows only when it received an event.
func (p Person) remarks() string {
	switch {
	case p.Fix.Validate() != nil:
		return "Position unknown"
	case !p.Reported.IsZero():
		return "Position reported " + date(p.Reported) + ", fix time unknown"
	}
	return "Fix time: " + date(p.Fix.Time)
}

func date(t time.Time) string {
	if t.IsZero() {
		return "undated"
	}
	return t.UTC().Format(time.RFC3339)
}

// lastKnown is a spot marker at an old fix. ATAK removes a person who has been
// grey for five minutes, and never a spot marker.
func (p Person) lastKnown() event {
	label := ", last known " + date(p.Fix.Time)
	if !p.Reported.IsZero() {
		label = ", last reported " + date(p.Reported)
	}
	e := spot(p.uid()+"-last", p.Name+label, at(p.Fix.Position, p.Fix.AccuracyM), grey)
	e.owner, e.onceGrey = p.ID, p.uid()
	return e
}

// alarm is at 0,0 with unknown errors if there is no fix, as ATAK's own would be.
func (p Person) alarm() event {
	e := event{UID: p.uid() + "-9-1-1", Type: typeAlarm, How: "h-e", Point: at(p.Fix.Position, p.Fix.AccuracyM),
		name: p.Name, life: alarmLife, owner: p.ID}
	e.add("emergency", p.Name, "type", "911 Alert")
	e.add("contact", "", "callsign", p.Name+"-Alert")
	e.add("link", "", "uid", p.uid(), "type", typePerson, "relation", "p-p")
	remarks := p.remarks()
	if p.SOSText != "" {
		remarks = p.SOSText + "\n" + remarks
	}
	e.add("remarks", remarks)
	return e
}
