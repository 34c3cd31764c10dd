package crew

import (
	"crypto/ed25519"
	"math/rand/v2"
	"time"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport"
)

// Config describes a member.
type Config struct {
	// Secret is the crew's first, and Lead the member whom we trust to change it, if any.
	Secret [32]byte
	Lead   handover.Pin
	// Keyring, if set, stands for those two. A later one in the store replaces either.
	Keyring *Keyring
	// OnSecrets, if set, is [transport.Rekeyer.Rekey] for every link. They start under the secret given here.
	OnSecrets func(current transport.Secret, former ...transport.Secret)

	Key  ed25519.PrivateKey
	Name string
	// Interval is [beacons.Schedule.Interval].
	Interval time.Duration

	// Media describes the links, which must all be shared.
	Media []transport.Medium
	// OwnLinks lists those that are the application's own, and so neither radio nor IP.
	OwnLinks []mvds.LinkID
	// Mail adds two links to hubs, whose IDs follow those of Media: one for mail, and then one for handovers.
	Mail bool
	// Bridges describes those that the member runs, at most one for each network. OnDelivery is
	// given what one of them is to send, and is answered in a later step by [Member.Delivered].
	Bridges    []bridge.Medium
	OnDelivery func(Delivery)
	// Rand is the only source of chance.
	Rand *rand.Rand
	// OnFix, if set, is given each fix that a beacon adds to the view, with the
	// [Person.ID] of its source.
	OnFix func(id string, fix beacons.Fix)
	// OnOperation, if set, is given the current operation in [Load], and each new one as it
	// begins. It comes before that operation's fixes.
	OnOperation func(Operation)
}

// Member is one member of a crew. It is not safe for concurrent use.
type Member struct {
	User // the member itself

	cfg        Config
	clock      *clock
	fullStore  *switchingStore // of all operations
	secrets    *secrets
	hubs       *hubReports
	operations operations
	switchErr  error // why the last move to a new operation failed

	parts
}
