package export

import (
	"bufio"
	"encoding/csv"
	"io"
	"strconv"
	"strings"
	"unicode"

	"github.com/posse-mesh/posse/internal/tracks"
)

// writeCSV writes one row a track point. Markers and shapes have no place in such a table.
func writeCSV(w *bufio.Writer, s Search) error {
	table := newTable(w)
	defer table.Flush()
	err := table.Write([]string{"name", "time", "lat", "lon",
		"altitude_m", "speed_mps", "course_deg", "accuracy_m", "battery_pct", "segment"})
	if err != nil {
		return err
	}
	for _, t := range s.Tracks {
		name := plainText(t.Name)
		err := t.walk(func(p tracks.Point, segment int) error {
			return table.Write([]string{name, timestamp(p.Time), decimal(p.Lat), decimal(p.Lon),
				cell(p.AltitudeM), cell(p.SpeedMPS), cell(p.CourseDeg), cell(p.AccuracyM), cell(p.BatteryPct),
				strconv.Itoa(segment)})
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func newTable(w io.Writer) *csv.Writer {
	table := csv.NewWriter(w)
	table.UseCRLF = true // as RFC 4180 has it
	return table
}

func cell(v *float64) string {
	if v == nil {
		return ""
	}
	return decimal(*v)
}

// plainText keeps a spreadsheet from running a text as a formula, and a terminal from obeying it.
func plainText(text string) string {
	text = strings.Map(func(r rune) rune {
		if unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
	if strings.IndexAny(strings.TrimSpace(text), "=+-@") == 0 {
		return "'" + text
	}
	return text
}
