package exchange

import "github.com/posse-mesh/posse/mvds/internal/catalog"

// Imported is the origin of a peer's message that came by no link. To every session it is a repair.
func Imported() Origin { return Origin{repair: true} }

// IsImported reports whether the origin is [Imported].
func (o Origin) IsImported() bool { return o == Imported() }

// LearnImported records that p holds e, on word that came by no link. It passes that
// towards an author who is on no wire, and so has no such word itself.
func (x *Exchange) LearnImported(p *catalog.Peer, e *catalog.Entry) {
	if !p.Lost(e) && x.catalog.Learn(p, e) && e.Author != nil && !x.routes.wired(e.Author) {
		x.relayAck(e, p, nil, nil, false)
	}
}
