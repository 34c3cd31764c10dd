package exchange

import (
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// MaxAssemblies is how many half-received messages are kept. The oldest goes.
const MaxAssemblies = 64

// assemblies gathers fragments into messages. All sessions share it.
type assemblies struct {
	byID *simplelru.LRU[wire.ShortID, *wire.Assembly]
}

func newAssemblies() assemblies { return assemblies{catalog.NewCache[*wire.Assembly](MaxAssemblies)} }

// add keeps a fragment. If it was the last one missing, add returns the assembly
// and forgets it.
func (a assemblies) add(f wire.Fragment) (complete *wire.Assembly) {
	id := f.ID.Short()
	assembly, ok := a.byID.Get(id)
	if !ok {
		assembly = &wire.Assembly{}
		a.byID.Add(id, assembly)
	}
	assembly.Add(f)
	if assembly.Missing() != 0 {
		return nil
	}
	a.byID.Remove(id)
	return assembly
}

// started reports whether some of a message's fragments have arrived.
func (a assemblies) started(id wire.ID) bool { return a.byID.Contains(id.Short()) }

// missing returns the fragments that a started message needs, and none for any other.
func (a assemblies) missing(id wire.ID) wire.PartSet {
	if assembly, ok := a.byID.Peek(id.Short()); ok {
		return assembly.Missing()
	}
	return 0
}
