package meshchat

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/hex"
	"regexp"
	"strconv"
	"strings"

	"github.com/posse-mesh/posse/beacons"
)

// Report is what an app has put in a text or a datagram for other apps to read. Its positions are not checked.
type Report struct {
	// Sender is where the sender is, or zero.
	Sender beacons.Position
	// BatteryMV is of the sender's radio, or zero.
	BatteryMV int
	Place     *Place
}

// Place is somewhere that the sender has marked.
type Place struct {
	// ID is empty unless the app gives one.
	ID, Name, Note string
	beacons.Position
}

// format compiles a pattern for the start of a text. LAT and LON stand for decimal degrees,
// and ID, NAME and NOTE for fields that end at a bar.
func format(pattern string) *regexp.Regexp {
	const number = `[-+]?\d{1,3}(?:\.\d+)?`
	return regexp.MustCompile(`^` + strings.NewReplacer(
		"LAT", ` *(?P<lat>`+number+`) *`, "LON", ` *(?P<lon>`+number+`) *`,
		"ID", `(?P<id>[^|]*)`, "NAME", `(?P<name>[^|]*)`, "NOTE", `(?P<note>[^|]*)`,
	).Replace(pattern))
}

// The formats of MeshCore-TEAM, MeshCore-Solo and MeshCore Open.
var (
	teamPosition = format(`#(?:TEL|T):([A-Za-z0-9+/]*)=*$`)
	teamOther    = format(`#(?:WRC|CAP):`)
	teamPlace    = format(`#WAY:ID\|NAME\|LAT\|LON\|NOTE\|`)
	teamOldPlace = format(`#WAY:NAME\|LAT\|LON\|NOTE\|`)
	soloPosition = format(`\[LOC\]LAT,LON`)
	soloPlace    = format(`\[WAY\]LAT,LON(?P<name>.*)`)
	openPlace    = format(`m:LAT,LON\|NAME`)
)

// ParseReport reads a text without its sender's name, and reports false if it is for people to
// read. That is so of bare coordinates, which may be the sender's or a place's.
func ParseReport(text string) (Report, bool) {
	if m := teamPosition.FindStringSubmatch(text); m != nil {
		return parseTeamPosition(m[1]), true
	}
	if p := matchPlace(soloPosition, text); p != nil {
		return Report{Sender: p.Position}, true
	}
	for _, pattern := range []*regexp.Regexp{teamPlace, teamOldPlace, soloPlace, openPlace} {
		if p := matchPlace(pattern, text); p != nil {
			return Report{Place: p}, true
		}
	}
	return Report{}, teamOther.MatchString(text)
}

func parseTeamPosition(encoded string) Report {
	b, err := base64.RawStdEncoding.DecodeString(encoded)
	if err != nil || len(b) < 11 {
		return Report{}
	}
	r := Report{Sender: position(binary.BigEndian, b, 1e7)}
	if level := int(b[8]); level >= 2 && level < 255 {
		r.BatteryMV = 2750 + 6*(level-2)
	}
	return r
}

func matchPlace(pattern *regexp.Regexp, text string) *Place {
	m := pattern.FindStringSubmatch(text)
	if m == nil {
		return nil
	}
	group := func(name string) string {
		if i := pattern.SubexpIndex(name); i >= 0 {
			return strings.TrimSpace(m[i])
		}
		return ""
	}
	// The pattern lets only numbers through.
	lat, _ := strconv.ParseFloat(group("lat"), 64)
	lon, _ := strconv.ParseFloat(group("lon"), 64)
	return &Place{group("id"), group("name"), group("note"), beacons.Position{Lat: lat, Lon: lon}}
}

// SARPosition is a datagram of the meshcore-sar app.
type SARPosition struct {
	// KeyPrefix is how the sender says that its key starts, in hex.
	KeyPrefix string
	// Position is not checked.
	Position beacons.Position
	// Stamp is when it was sent. It is zero in the form that has a speed instead.
	Stamp    uint32
	SpeedMPS *float64
}

// ParseSARPosition reads what a channel's datagram holds.
func ParseSARPosition(dataType uint16, data []byte) (SARPosition, bool) {
	const sarType, magic, withSpeed, withStamp = 0xffff, 'G', 16, 19
	if dataType != sarType || len(data) != withSpeed && len(data) != withStamp || data[0] != magic {
		return SARPosition{}, false
	}
	s := SARPosition{KeyPrefix: hex.EncodeToString(data[1:7]), Position: position(le, data[7:], 1e6)}
	if len(data) == withStamp {
		s.Stamp = le.Uint32(data[15:])
	} else {
		s.SpeedMPS = new(float64(data[15]) / 3.6)
	}
	return s, true
}
