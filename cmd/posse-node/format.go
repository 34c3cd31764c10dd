package main

import (
	"fmt"
	"time"

	"github.com/dustin/go-humanize"
)

// unknown fills a table's cell that has no value.
const unknown = "-"

// output is the flag of the commands that scripts read.
type output struct {
	JSON bool `name:"json" help:"Print JSON."`
}

func or(s *string, otherwise string) string {
	if s == nil {
		return otherwise
	}
	return *s
}

func formatTime(t *time.Time) string {
	if t == nil {
		return unknown
	}
	return t.UTC().Format(time.RFC3339)
}

func formatAge(seconds *float64) string {
	switch {
	case seconds == nil:
		return unknown
	case *seconds < 120:
		return fmt.Sprintf("%.0f s ago", max(*seconds, 0))
	case *seconds < 2*3600:
		return fmt.Sprintf("%.0f min ago", *seconds/60)
	case *seconds < 48*3600:
		return fmt.Sprintf("%.0f h ago", *seconds/3600)
	}
	return fmt.Sprintf("%.0f days ago", *seconds/(24*3600))
}

func formatSize(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

// formatPosition gives about a metre, in a form that fix and mark read.
func formatPosition(lat, lon float64) string { return fmt.Sprintf("%.5f,%.5f", lat, lon) }

// warn tells a person of a warning, unless it is empty.
func warn(c console, warning string) {
	if warning != "" {
		c.note("Warning: %s", warning)
	}
}
