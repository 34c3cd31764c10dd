package caltopo

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"time"

	"golang.org/x/text/cases"

	"github.com/posse-mesh/posse/beacons"
)

// Person is a member or a tracker.
type Person struct {
	// ID is stable and distinct.
	ID, Name string
	// Fix is nil if there is none, or if its age is unknown.
	Fix    *beacons.Fix
	FixAge time.Duration
}

// reportable reports whether a person's fix is good, and would still be fresh at the end of the slowest request.
func (p Person) reportable() bool {
	return p.Fix != nil && p.FixAge <= MaxAge-timeout && (p.Fix.AccuracyM == nil || *p.Fix.AccuracyM <= beacons.PoorAccuracyM)
}

// history is what has been done for one person.
type history struct {
	sent  beacons.Fix
	tried time.Time
}

// isNew reports whether a fix follows the one that was sent. One dated long before
// it, and fresh all the same, comes after a clock was set back.
func (h history) isNew(fix beacons.Fix) bool {
	if fix.Time.Equal(h.sent.Time) {
		return fix.Position != h.sent.Position
	}
	return fix.Time.After(h.sent.Time) || h.sent.Time.Sub(fix.Time) > MaxAge
}

// turns is the history of each person, by ID.
type turns map[string]history

// next returns, of those with a fix to report, the one who has waited longest.
func (t turns) next(people []Person, now time.Time) (next Person, found bool) {
	for _, p := range people {
		h := t[p.ID]
		if p.reportable() && h.isNew(*p.Fix) && now.Sub(h.tried) >= personInterval && (!found || h.tried.Before(t[next.ID].tried)) {
			next, found = p, true
		}
	}
	return next, found
}

// deviceID returns a person's name without hyphens, since CalTopo joins it to the key
// with one. If another's is then the same, a piece derived from the ID tells them apart.
func deviceID(p Person, people []Person) string {
	plain := func(name string) string { return strings.ReplaceAll(name, "-", "_") }
	fold := cases.Fold()
	own := fold.String(plain(p.Name))
	for _, other := range people {
		if other.ID != p.ID && fold.String(plain(other.Name)) == own {
			return fmt.Sprintf("%s#%.4x", plain(p.Name), sha256.Sum256([]byte(p.ID)))
		}
	}
	return plain(p.Name)
}
