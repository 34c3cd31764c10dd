package node

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/multiformats/go-multiaddr"
	"golang.org/x/crypto/cryptobyte"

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

func (a afterHandover) append(b []byte) []byte {
	b = binary.BigEndian.AppendUint16(a.operation.Append(append(b, a.origin[:]...)), a.epoch)
	return append(b, a.id[:]...)
}

func (a *afterHandover) read(s *cryptobyte.String) bool {
	return s.CopyBytes(a.origin[:]) && s.ReadUint16(&a.operation.Number) && s.ReadUint32(&a.operation.Salt) &&
		s.ReadUint16(&a.epoch) && s.CopyBytes(a.id[:]) && a.id != handover.ID{}
}

// An invite's payload is the epoch, the secret, in version 2 an afterHandover, and
// then options: a tag, a length and a value each. Unknown tags are skipped.
const (
	tagHub = 1 + iota
	tagLoRa
	tagRegion
	tagHashSize
	tagLead
)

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

func parsePayload(version byte, s cryptobyte.String) (inv Invite, err error) {
	if !s.ReadUint8(&inv.epoch) || !s.CopyBytes(inv.secret[:]) {
		return inv, errors.New("it has no secret")
	}
	if version > firstCodeVersion && !inv.after.read(&s) {
		return inv, errors.New("it has no group")
	}
	for !s.Empty() {
		var tag uint8
		var value cryptobyte.String
		if !s.ReadUint8(&tag) || !s.ReadUint8LengthPrefixed(&value) {
			return inv, errors.New("an option is incomplete")
		}
		if err := inv.setOption(tag, value); err != nil {
			return inv, err
		}
	}
	_, err = inv.payload()
	return inv, err
}

func (inv *Invite) setOption(tag uint8, value []byte) error {
	switch tag {
	case tagHub:
		addr, err := multiaddr.NewMultiaddrBytes(value)
		if err != nil {
			return err
		}
		inv.Hubs = append(inv.Hubs, addr.String())
	case tagLoRa:
		s, l := cryptobyte.String(value), &inv.LoRa
		if !s.ReadUint32(&l.FrequencyHz) || !s.ReadUint32(&l.BandwidthHz) || !s.ReadUint8(&l.SF) || !s.ReadUint8(&l.CR) {
			return errors.New("its LoRa settings are malformed")
		}
	case tagRegion:
		inv.Region = string(value)
	case tagHashSize:
		if len(value) != 1 {
			return errors.New("its path hash size is malformed")
		}
		inv.HashSize = int(value[0])
	case tagLead:
		if len(value) != len(inv.lead) {
			return errors.New("its lead is malformed")
		}
		inv.lead = handover.Pin(value)
	}
	return nil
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

func (inv Invite) payload() ([]byte, error) {
	switch {
	case inv.secret == [len(inv.secret)]byte{}:
		return nil, errors.New("the invite has no secret")
	case inv.HashSize < 0 || inv.HashSize > meshcore.MaxHashSize:
		return nil, fmt.Errorf("a path hash is 1 to %d bytes, not %d", meshcore.MaxHashSize, inv.HashSize)
	case !utf8.ValidString(inv.Region):
		return nil, errors.New("the region is not UTF-8")
	}
	head := append([]byte{inv.epoch}, inv.secret[:]...)
	if inv.after != (afterHandover{}) {
		head = inv.after.append(head)
	}
	b := cryptobyte.NewBuilder(head)
	option := func(tag uint8, value []byte) {
		b.AddUint8(tag)
		b.AddUint8LengthPrefixed(func(b *cryptobyte.Builder) { b.AddBytes(value) })
	}
	hubs, err := parsePeers("hub", inv.Hubs)
	if err != nil {
		return nil, err
	}
	for _, hub := range hubs {
		option(tagHub, hub.Bytes())
	}
	if s := inv.LoRa; s != (meshcore.Settings{}) {
		if err := s.Validate(); err != nil {
			return nil, err
		}
		value := binary.BigEndian.AppendUint32(binary.BigEndian.AppendUint32(nil, s.FrequencyHz), s.BandwidthHz)
		option(tagLoRa, append(value, s.SF, s.CR))
	}
	if inv.Region != "" {
		option(tagRegion, []byte(inv.Region))
	}
	if inv.HashSize != 0 {
		option(tagHashSize, []byte{byte(inv.HashSize)})
	}
	if inv.lead != (handover.Pin{}) {
		option(tagLead, inv.lead[:])
	}
	payload, err := b.Bytes()
	if err != nil || len(payload) > maxPayload {
		return nil, fmt.Errorf("an invite holds %d bytes of hubs and settings, and 255 for any one", maxPayload)
	}
	return payload, nil
}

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
