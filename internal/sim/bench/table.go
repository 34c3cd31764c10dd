package main

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/internal/sim"
)

func heading(title string, columns ...string) {
	fmt.Printf("\n### %s\n\n| %s |\n|%s\n", title, strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func row(format string, cells ...any) { fmt.Printf("| "+format+" |\n", cells...) }

// unit is how a time is shown.
type unit struct {
	format  string
	seconds float64
}

var inSeconds, inMinutes = unit{"%.0f s", 1}, unit{"%.1f min", 60}

func (u unit) show(seconds float64) string {
	if math.IsInf(seconds, 1) {
		return "never"
	}
	return fmt.Sprintf(u.format, seconds/u.seconds)
}

// cell shows the median of a time, and in brackets the worst seed's.
func (u unit) cell(runs []sim.Result, time figure) string {
	all := values(runs, time)
	return fmt.Sprintf("%s (%s)", u.show(median(all)), u.show(slices.Max(all)))
}

// shareCell shows the median of a share, and in brackets the worst seed's.
func shareCell(runs []sim.Result, share figure) string {
	all := values(runs, share)
	return fmt.Sprintf("%.1f%% (%.1f%%)", 100*median(all), 100*slices.Min(all))
}
