package crew

import (
	"strings"

	"github.com/posse-mesh/posse/mvds"
)

const (
	formerPrefix = "crew/former/"
	maxFormer    = 4096 // Past it, further names are not kept.
)

// formerNames keeps, in the store's State, the names of trackers whose slots others
// have taken. Their profiles are gone, and their tracks are not.
type formerNames struct {
	core *mvds.Core
	byID map[string]string
}

func (f *formerNames) add(id, name string) {
	if len(f.byID) < maxFormer {
		f.byID[id] = name
		f.core.Put(formerPrefix+id, []byte(name))
	}
}

func (f *formerNames) restore(state map[string][]byte) {
	for key, name := range state {
		if id, ok := strings.CutPrefix(key, formerPrefix); ok {
			f.byID[id] = string(name)
		}
	}
}

// sourceLabel returns what to call the track of a member or tracker, given its ID.
func (t *tracks) sourceLabel(id string) string {
	if name := t.former.byID[id]; name != "" {
		return name
	}
	a := t.roster.ownerOf(id)
	if a == nil {
		return id
	}
	for _, s := range a.sources {
		// What a release without tags recorded of a tracker is under its slot alone.
		if s.described() && (s.id() == id || a.sourceID(s.slot, 0) == id) {
			return t.roster.label(s)
		}
	}
	return "a former phone of " + t.roster.name(a)
}

// HandedInBy reports whether the track is an imported one that bears a person's name, with or without a number.
func (t Track) HandedInBy(name string) bool { return t.Imported && isFormOf(t.Name, name) }
