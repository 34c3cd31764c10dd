package node

import (
	"fmt"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/transport/libp2p"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// Invite is all that it takes to join a crew. Whoever has it can read what the
// crew says, so pass it on as you would a password. It is good until the secret next changes.
//
// Get one from [ReadInvite] or [ParseInvite]. The exported fields are optional,
// and may be changed. A member made from the invite uses them wherever its
// [Config] is silent, and passes them on in its own invites.
type Invite struct {
	// Hubs are multiaddrs to stay connected to, each ending in /p2p/ID.
	Hubs []string
	// LoRa, Region and HashSize are as in [Radio].
	LoRa     meshcore.Settings
	Region   string
	HashSize int

	epoch  uint8
	secret handover.Seed
	lead   handover.Pin
	after  afterHandover
	stale  bool
}

// afterHandover is what an invite must carry once the crew's secret has changed. It is zero until then.
type afterHandover struct {
	origin    mvds.GroupID
	operation handover.Operation
	epoch     uint16
	id        handover.ID
}

// ParseInvite reads a code. Case, spaces, line breaks and hyphens do not matter.
// Its errors are [ErrInvalid], and say if the code is mistyped, cut short or from
// a newer release.
func ParseInvite(code string) (Invite, error) {
	version, payload, err := decodeCode(code)
	if err != nil {
		return Invite{}, invalid(err)
	}
	inv, err := parsePayload(version, payload)
	if err != nil {
		return Invite{}, invalid(fmt.Errorf("the invite cannot be used: %w", err))
	}
	return inv, nil
}

// Code returns the invite as text to type or paste: 60 letters and digits, and
// more if it has options or the crew's secret has changed. It fails with [ErrInvalid] if an option is not valid.
func (inv Invite) Code() (string, error) {
	payload, err := inv.payload()
	if err != nil {
		return "", invalid(err)
	}
	if inv.after == (afterHandover{}) {
		return encodeCode(firstCodeVersion, payload), nil
	}
	return encodeCode(codeVersion, payload), nil
}

// Stale reports whether the member that [ReadInvite] read it from knows that the crew has changed
// its secret without it: see [Status.NeedsInvite]. A newcomer with such an invite is not heard.
func (inv Invite) Stale() bool { return inv.stale }

// String keeps the secret out of logs. The text to pass on is [Invite.Code].
func (inv Invite) String() string { return "an invite to " + inv.Topic() }

// Topic returns the name of the crew's gossipsub topic, which is all that a hub
// needs to know. It tells nothing about the secret.
func (inv Invite) Topic() string { return libp2p.Topic(inv.crewSecret()) }

// crewSecret stretches the short secret into the one that all keys come from.
func (inv Invite) crewSecret() [32]byte { return inv.secret.Stretch(inv.epoch) }

// keyring returns the one that a member starts with.
func (inv Invite) keyring() crew.Keyring {
	k := crew.FirstKeyring(inv.crewSecret(), inv.lead)
	if a := inv.after; a != (afterHandover{}) {
		k.Seed, k.Origin, k.Invited = inv.secret, a.origin, true
		k.Position.Handover, k.Position.Epoch, k.Position.Operation = a.id, a.epoch, a.operation
	}
	return k
}

// under returns the invite, with the secret and the lead of a keyring.
func (inv Invite) under(k crew.Keyring) Invite {
	if inv.lead = k.Position.Lead; k.HandedOver() {
		inv.epoch, inv.secret = 0, k.Seed
		inv.after = afterHandover{k.Origin, k.Position.Operation, k.Position.Epoch, k.Position.Handover}
	}
	return inv
}
