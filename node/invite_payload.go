package node

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/multiformats/go-multiaddr"
	"golang.org/x/crypto/cryptobyte"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// An invite's payload is the epoch, the secret, in version 2 an afterHandover, and
// then options: a tag, a length and a value each. Unknown tags are skipped.
const (
	tagHub = 1 + iota
	tagLoRa
	tagRegion
	tagHashSize
	tagLead
)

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

func (a afterHandover) append(b []byte) []byte {
	b = binary.BigEndian.AppendUint16(a.operation.Append(append(b, a.origin[:]...)), a.epoch)
	return append(b, a.id[:]...)
}

func (a *afterHandover) read(s *cryptobyte.String) bool {
	return s.CopyBytes(a.origin[:]) && s.ReadUint16(&a.operation.Number) && s.ReadUint32(&a.operation.Salt) &&
		s.ReadUint16(&a.epoch) && s.CopyBytes(a.id[:]) && a.id != handover.ID{}
}
