package lora

import (
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/internal/radiocheck"
)

// Warnings returns sentences for a person, about the radio, its settings and its saved
// state. Each is logged as it appears. Like Status, it may be called at any time.
func (t *Transport) Warnings() []string {
	if warnings := t.warned.Load(); warnings != nil {
		return slices.Clone(*warnings)
	}
	return nil
}

// warnings returns what a person should know now, the gravest first.
func (t *Transport) warnings(now time.Duration) (warnings []string) {
	add := func(holds bool, format string, values ...any) {
		if holds {
			warnings = append(warnings, fmt.Sprintf(format, values...))
		}
	}
	f := t.flood
	add(now < t.unknownUntil, "The record of the radio's airtime was damaged, or is over the limit. To keep the duty limit, "+
		"only an SOS, its answers and their relays go until %s.", t.epoch.Add(t.unknownUntil).UTC().Format(time.RFC3339))
	add(t.unsaved != nil, "The radio's state cannot be saved, so it keeps the duty limit from memory, "+
		"and a restart forgets the airtime used meanwhile: %v.", t.unsaved)
	add(now < f.budget.earnUntil, "The radio started on a failing disk, so for an hour it spreads its airtime evenly, and bursts take longer.")
	add(now < f.regions.otherUntil, "We flood in %s, and a member that we hear does not. "+
		"A repeater may pass on only one of us: give the whole crew the same --region.", radiocheck.Region(t.cfg.Region))
	add(f.regions.refused(now), "A repeater is in range, but passes on none of our floods, which are in %s. "+
		"Ask its owner which --region and --path-hash-size it takes. It may also be unable to hear us.", radiocheck.Region(t.cfg.Region))
	return append(warnings, t.setUpWarnings...)
}

// warn brings the published warnings up to date, and logs the new ones.
func (t *Transport) warn(now time.Duration) {
	old, warnings := t.Warnings(), t.warnings(now)
	for _, w := range warnings {
		if !slices.Contains(old, w) {
			t.cfg.Logger.Warn(w)
		}
	}
	t.warned.Store(&warnings)
}
