package phone

import (
	"bytes"
	"cmp"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/posse-mesh/posse/beacons"
)

type ownTracksMessage struct {
	Type                     string `json:"_type"`
	T, Tst, Lat, Lon         value
	Alt, Vel, Cog, Acc, Batt value

	// These tell the two systems apart.
	ID               value `json:"_id"`
	Created          value `json:"created_at"`
	Pressure         value `json:"p"`
	MotionActivities value
}

// altitudeM is nil for a message that may be from Android, which counts from the
// ellipsoid. Android always gives created_at, and only it gives _id. Only iOS
// gives pressure, motion or the timer's trigger.
func (m ownTracksMessage) altitudeM() *float64 {
	iOS := m.Pressure != "" || m.MotionActivities != "" || m.T == "t"
	if m.ID != "" || m.Created != "" && !iOS {
		return nil
	}
	return nonZero(m.Alt.number())
}

func parseOwnTracks(_ string, body []byte) (rep report, err error) {
	if len(bytes.TrimSpace(body)) == 0 {
		return rep, nil
	}
	var m ownTracksMessage
	if err := json.Unmarshal(body, &m); err != nil {
		return rep, fmt.Errorf("bad JSON: %w", err)
	}
	// A ping stamps the last known position with the present time, which would freshen it.
	if m.Type != "location" || m.T == "p" {
		return rep, nil
	}
	rep.fix, err = newFix(m.Lat, m.Lon, m.Tst, beacons.Detail{
		AltitudeM:  m.altitudeM(),
		SpeedMPS:   nonZero(m.Vel.times(kilometresPerHour)),
		CourseDeg:  nonZero(m.Cog.number()),
		AccuracyM:  m.Acc.number(),
		BatteryPct: m.Batt.number(),
	})
	return rep, err
}

// Friend is someone to show in OwnTracks.
type Friend struct {
	// ID is stable and distinct. For a tracker it is what [Crew.Tracker] returns.
	ID   string
	Name string
	Fix  beacons.Fix
}

type friendHeader struct {
	Type  string `json:"_type"`
	TID   string `json:"tid"`
	Topic string `json:"topic"`
}

type friendCard struct {
	friendHeader
	Name string `json:"name"`
}

type friendLocation struct {
	friendHeader
	Tst  int64   `json:"tst"`
	Lat  float64 `json:"lat"`
	Lon  float64 `json:"lon"`
	Alt  *int    `json:"alt,omitempty"`
	Vel  *int    `json:"vel,omitempty"`
	Cog  *int    `json:"cog,omitempty"`
	Acc  *int    `json:"acc,omitempty"`
	Batt *int    `json:"batt,omitempty"`
}

// writeFriends replies with everyone but the phone itself. It is always an
// array, or the app sends its report again.
func writeFriends(w http.ResponseWriter, friends []Friend, self string) {
	// In order of id, so that namesakes do not swap initials between replies.
	friends = slices.SortedFunc(slices.Values(friends), func(a, b Friend) int { return cmp.Compare(a.ID, b.ID) })
	reply := []any{}
	taken := map[string]bool{}
	for _, f := range friends {
		if f.ID == self || f.Fix.Time.IsZero() || f.Fix.Validate() != nil {
			continue
		}
		tid := initials(f.Name)
		for n, first := 2, []rune(tid)[0]; taken[tid]; n++ {
			tid = string(first) + strconv.Itoa(n)
		}
		taken[tid] = true
		topic := "owntracks/posse/" + hex.EncodeToString([]byte(f.ID))
		reply = append(reply, friendCard{friendHeader{"card", tid, topic}, f.Name}, friendLocation{
			friendHeader: friendHeader{"location", tid, topic},
			Tst:          f.Fix.Time.Unix(), Lat: f.Fix.Lat, Lon: f.Fix.Lon,
			Alt: whole(f.Fix.AltitudeM, 1), Vel: whole(f.Fix.SpeedMPS, kilometresPerHour), Cog: course(f.Fix.CourseDeg),
			Acc: whole(f.Fix.AccuracyM, 1), Batt: whole(f.Fix.BatteryPct, 1),
		})
	}
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(reply) // only the phone's leaving can fail it
}

// whole converts to the app's unit, in which it takes only integers.
func whole(v *float64, unit float64) *int {
	if v == nil {
		return nil
	}
	return new(int(math.Round(*v / unit)))
}

// course rounds to a whole degree under 360.
func course(degrees *float64) *int {
	if degrees == nil {
		return nil
	}
	return new(*whole(degrees, 1) % 360)
}

// initials gives the one or two characters that OwnTracks draws on a pin.
func initials(name string) string {
	words := strings.FieldsFunc(strings.ToUpper(name), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) == 0 {
		return "?"
	}
	first := []rune(words[0])
	if len(words) > 1 {
		return string(first[0]) + string([]rune(words[len(words)-1])[0])
	}
	return string(first[:min(2, len(first))])
}
