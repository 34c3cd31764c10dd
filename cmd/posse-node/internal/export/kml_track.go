package export

import (
	"bufio"
	"bytes"
	"fmt"

	"github.com/posse-mesh/posse/internal/tracks"
)

func writeKMLTrack(w *bufio.Writer, t Track) error {
	timed, err := t.timed()
	if err != nil {
		return err
	} else if timed {
		return writeKMLTimed(w, t)
	}
	return writeKMLLines(w, t)
}

func trackPlacemark(t Track) placemark {
	return placemark{kind: "track", id: t.ID, name: t.Name, style: "track"}
}

// writeKMLTimed writes a gx:Track for each segment. Its positions wait, since they must follow all its times.
func writeKMLTimed(w *bufio.Writer, t Track) error {
	var positions bytes.Buffer
	err := t.walk(func(p tracks.Point, _ int) error {
		if positions.Len() == 0 {
			fmt.Fprint(w, trackPlacemark(t), "<gx:MultiTrack><gx:interpolate>0</gx:interpolate>\n<gx:Track>\n")
		} else if p.Break {
			fmt.Fprintf(w, "%s</gx:Track>\n<gx:Track>\n", positions.Bytes())
			positions.Reset()
		}
		positions.WriteString("<gx:coord>" + kmlPosition(p.Fix, " ") + "</gx:coord>\n")
		_, err := fmt.Fprintf(w, "<when>%s</when>\n", timestamp(p.Time))
		return err
	})
	if positions.Len() > 0 {
		fmt.Fprintf(w, "%s</gx:Track>\n</gx:MultiTrack></Placemark>\n", positions.Bytes())
	}
	return err
}

// writeKMLLines writes a LineString for each segment of a track that has no times.
func writeKMLLines(w *bufio.Writer, t Track) error {
	begun := false
	err := t.lines(
		func() {
			if !begun {
				fmt.Fprint(w, trackPlacemark(t), "<MultiGeometry>\n")
			}
			begun = true
			fmt.Fprintln(w, "<LineString><tessellate>1</tessellate><coordinates>")
		},
		func(p tracks.Point) error {
			_, err := fmt.Fprintln(w, kmlPosition(p.Fix, ","))
			return err
		},
		func() { fmt.Fprintln(w, "</coordinates></LineString>") })
	if begun {
		fmt.Fprintln(w, "</MultiGeometry></Placemark>")
	}
	return err
}
