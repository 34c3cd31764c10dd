package cot

import (
	"cmp"
	"encoding/xml"
	"slices"
	"strconv"
	"strings"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
)

// maxID is the most bytes in a guest's uid, a marker's or a message's id. An event with more is dropped.
const maxID = 128

// report is an event from a client. Its numbers are kept as text, as encoding/xml reads an empty one as 0.
type report struct {
	XMLName xml.Name `xml:"event"`
	UID     string   `xml:"uid,attr"`
	Type    string   `xml:"type,attr"`
	Time    string   `xml:"time,attr"`
	Point   point    `xml:"point"`
	Contact struct {
		Callsign string `xml:"callsign,attr"`
		Endpoint string `xml:"endpoint,attr"`
	} `xml:"detail>contact"`
	Status struct {
		Battery string `xml:"battery,attr"`
	} `xml:"detail>status"`
	Track struct {
		Course string `xml:"course,attr"`
		Speed  string `xml:"speed,attr"`
	} `xml:"detail>track"`
	Chat struct {
		Room      string `xml:"id,attr"`
		RoomName  string `xml:"chatroom,attr"`
		MessageID string `xml:"messageId,attr"`
		Group     struct {
			Sender string `xml:"uid0,attr"`
		} `xml:"chatgrp"`
	} `xml:"detail>__chat"`
	Emergency struct {
		Type     string `xml:"type,attr"`
		Cancel   string `xml:"cancel,attr"`
		Callsign string `xml:",chardata"`
	} `xml:"detail>emergency"`
	Links []struct {
		UID string `xml:"uid,attr"`
	} `xml:"detail>link"`
	Remarks     string    `xml:"detail>remarks"`
	ForceDelete *struct{} `xml:"detail>__forcedelete"`
}

// is reports whether r has one of the types, or a subtype of one.
func (r report) is(types ...string) bool {
	return slices.ContainsFunc(types, func(t string) bool { return strings.HasPrefix(r.Type+"-", t+"-") })
}

// isContact tells an app's own position from a marker with the same symbol.
func (r report) isContact() bool { return r.is("a") && r.Contact.Endpoint != "" }

// link returns the uid that r refers to, or "".
func (r report) link() string {
	if len(r.Links) == 0 {
		return ""
	}
	return r.Links[0].UID
}

// importable reports whether an id names something that we may take in.
func importable(id string) bool { return id != "" && len(id) <= maxID && !strings.HasPrefix(id, ours) }

// fix returns nil if r has no position. It has no Time, as ATAK dates an event when it sends it,
// however old the fix is. It has no altitude, as CoT's height is not above sea level.
func (r report) fix() *beacons.Fix {
	lat, lon := number(r.Point.Lat, -90, 90), number(r.Point.Lon, -180, 180)
	if lat == nil || lon == nil || *lat == 0 && *lon == 0 {
		return nil
	}
	const maxKnown = 999_999 // Apps say "unknown" with 9999999.
	return &beacons.Fix{Position: beacons.Position{Lat: *lat, Lon: *lon}, Detail: beacons.Detail{
		AccuracyM:  number(r.Point.CE, 0.001, maxKnown), // Some send 0 for that.
		SpeedMPS:   number(r.Track.Speed, 0, maxKnown),
		CourseDeg:  number(r.Track.Course, 0, 360),
		BatteryPct: r.battery(),
	}}
}

func (r report) battery() *float64 { return number(r.Status.Battery, 0, 100) }

// number returns nil unless text is a number from low to high.
func number(text string, low, high float64) *float64 {
	if v, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil && low <= v && v <= high {
		return &v
	}
	return nil
}

// marker returns the place that r sets or deletes, or nil.
func (r report) marker() *bridge.Marker {
	if r.Type == typeDelete && r.ForceDelete != nil && importable(r.link()) {
		return &bridge.Marker{ID: r.link(), Deleted: true}
	}
	fix := r.fix()
	if fix == nil || !importable(r.UID) || r.isContact() || !r.is("a", typeMarker, "b-m-p-w", "b-m-p-c") {
		return nil
	}
	return &bridge.Marker{ID: r.UID, Name: r.Contact.Callsign, Note: r.Remarks, Position: fix.Position}
}

// room returns the uid that a chat is for, or "" if it is for all.
func (r report) room() string {
	room := cmp.Or(r.Chat.Room, r.Chat.RoomName, "unnamed")
	if room == allRooms || room == "All Streaming" || room == "Streaming" {
		return ""
	}
	return room
}

// messageID falls back on the end of the uid, where older apps have it.
func (r report) messageID() string {
	return cmp.Or(r.Chat.MessageID, r.UID[strings.LastIndexByte(r.UID, '.')+1:])
}

// writtenBy reports whether a chat names uid as its writer, or names nobody.
func (r report) writtenBy(uid string) bool {
	if strings.HasPrefix(r.UID, chatPrefix+ours) {
		return false
	}
	sender, link := r.Chat.Group.Sender, r.link()
	return sender == uid || link == uid || sender == "" && link == ""
}
