package exchange

import (
	"time"

	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// Caps on the half-received records that a link keeps.
const (
	// MaxAssemblies holds on a radio. The oldest goes.
	MaxAssemblies = 64
	// MaxAssemblyBytes holds elsewhere. A further record is refused until one is complete,
	// or has been idle for assemblyPatience. If it displaced another, none might ever finish.
	MaxAssemblyBytes = 8 << 20
	assemblyPatience = time.Minute

	// About how much memory an assembly and a fragment take, besides their content.
	assemblyOverhead, fragmentOverhead = 512, 24
)

// assemblies gathers the fragments that come on one link. Its sessions share it.
type assemblies struct {
	*link
	byID  *simplelru.LRU[wire.ShortID, *assembly]
	bytes int
}

type assembly struct {
	wire.Assembly
	bytes   int // the most that it will take
	addedAt time.Duration
}

func newAssemblies(l *link) *assemblies {
	a, most := &assemblies{link: l}, MaxAssemblyBytes/assemblyOverhead
	if l.rules.SavesAirtime() {
		most = MaxAssemblies
	}
	// Only a size below one is an error.
	a.byID, _ = simplelru.NewLRU(most, func(_ wire.ShortID, old *assembly) { a.bytes -= old.bytes })
	return a
}

// add takes a fragment, and reports whether there was room for it. If it was the
// last one missing, add returns the content of all, and forgets them. One that
// gives a different count starts its record again.
func (a *assemblies) add(f wire.Fragment) (content []byte, taken bool) {
	id := f.ID.Short()
	record, ok := a.byID.Get(id)
	if !ok || record.Count() != int(f.Count) {
		a.byID.Remove(id)
		if record = a.begin(id, int(f.Count)); record == nil {
			return nil, false
		}
	}
	record.Add(f)
	record.addedAt = a.now
	if _, missing := record.Missing().First(); missing {
		return nil, true
	}
	a.byID.Remove(id)
	return record.Content(), true
}

// begin returns a new assembly, or nil if there is no room.
func (a *assemblies) begin(id wire.ShortID, count int) *assembly {
	bytes := assemblyOverhead + count*fragmentOverhead + min(count*min(a.maxFrame, wire.MaxContent), 2*wire.MaxContent)
	for a.bytes+bytes > MaxAssemblyBytes {
		if _, oldest, _ := a.byID.GetOldest(); a.now < oldest.addedAt+assemblyPatience {
			a.drops.Overflow++
			return nil
		}
		a.byID.RemoveOldest()
	}
	record := &assembly{Assembly: wire.NewAssembly(count), bytes: bytes}
	a.bytes += bytes
	a.byID.Add(id, record)
	return record
}

// started reports whether some of a message's fragments have arrived.
func (a *assemblies) started(id wire.ID) bool { return a.byID.Contains(id.Short()) }

// missing returns the fragments that a started message needs, and nil for any other.
func (a *assemblies) missing(id wire.ID) wire.Parts {
	if record, ok := a.byID.Peek(id.Short()); ok {
		return record.Missing()
	}
	return nil
}
