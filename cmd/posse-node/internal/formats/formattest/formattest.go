// Package formattest checks the reader of a format.
package formattest

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/formats/content"
)

// Describe gives a line to each track, marker, shape and note. A bar marks a gap in a track.
func Describe(c *content.Content) string {
	var lines []string
	add := func(what, name, tag, note, places string) {
		for i, word := range []string{name, tag, note} {
			if word != "" {
				what += fmt.Sprintf([]string{" %s", " [%s]", " (%s)"}[i], word)
			}
		}
		lines = append(lines, what+":"+places)
	}
	for _, t := range c.Tracks {
		places := ""
		for p := range t.Points {
			if p.Break && places != "" {
				places += " |"
			}
			places += describeFix(p.Fix)
		}
		add("track", t.Name, "", "", places)
	}
	for _, m := range c.Markers {
		add("marker", m.Name, m.Kind, m.Note, describeFix(m.Fix))
	}
	for _, s := range c.Shapes {
		what, places := "line", ""
		if s.Area {
			what = "area"
		}
		for _, p := range s.Points {
			places += describeFix(beacons.Fix{Position: p})
		}
		add(what, s.Name, s.Status, s.Note, places)
	}
	return strings.Join(append(lines, c.Notes.Sentences()...), "\n")
}

func describeFix(fix beacons.Fix) string {
	text := fmt.Sprintf(" %v,%v", fix.Lat, fix.Lon)
	if fix.AltitudeM != nil {
		text += fmt.Sprintf(",%vm", *fix.AltitudeM)
	}
	if !fix.Time.IsZero() {
		text += "@" + fix.Time.Format(time.RFC3339Nano)
	}
	return text
}

// Gives checks what each file holds, as [Describe] words it.
func Gives(t *testing.T, read content.Reader, described map[string]string) {
	t.Helper()
	for file, want := range described {
		got, err := read(strings.NewReader(file))
		if assert.NoError(t, err, "%.300s", file) {
			assert.Equal(t, want, Describe(got), "%.300s", file)
		}
	}
}

// Refuses checks that each cause is in the error for its file.
func Refuses(t *testing.T, read content.Reader, files map[string]string) {
	t.Helper()
	for cause, file := range files {
		_, err := read(strings.NewReader(file))
		assert.ErrorContains(t, err, cause)
	}
}

// Fuzz checks that whatever is read keeps the promises of [content.Content].
func Fuzz(f *testing.F, read content.Reader, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, file string) {
		c, err := read(strings.NewReader(file))
		if err != nil {
			return
		}
		require.Positive(t, c.Len()+len(c.Markers)+len(c.Shapes))
		require.LessOrEqual(t, len(c.Markers)+len(c.Shapes), content.MaxItems)
		for _, track := range c.Tracks {
			require.Positive(t, track.Len())
		}
		for p := range c.Points {
			require.NoError(t, p.Validate())
		}
		for _, m := range c.Markers {
			require.NoError(t, m.Validate())
		}
		for _, s := range c.Shapes {
			for _, p := range s.Points {
				require.NoError(t, p.Validate())
			}
		}
	})
}
