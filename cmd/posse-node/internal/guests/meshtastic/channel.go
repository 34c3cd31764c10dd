package meshtastic

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/bridge"
	wire "github.com/posse-mesh/posse/internal/meshtasticwire"
)

const (
	channelName = "posse"
	// minKey is the size of the shortest private key. Shorter ones stand for public keys, or for none.
	minKey = 16
	// hopLimit is the firmware's default.
	hopLimit = 3

	cure = "scan the code of `posse-node guests invite` on this radio, choosing Replace (stop the node meanwhile, so that the app can connect)"
)

var (
	errNoRegion  = errors.New("the Meshtastic radio has no region, so it neither hears nor sends: set one in its app")
	errPublicKey = errors.New("the Meshtastic radio lacks the guests' channel, and anyone can read its primary channel: " + cure)
	errFormerKey = errors.New("the Meshtastic radio has a former key of the guests' channel, which a removed member may know: " + cure)
)

// publicSlots are the frequency slots of the stock channel on the LongFast preset, where the public relays are.
var publicSlots = map[wire.Region]uint32{wire.US: 20, wire.ANZ: 20, wire.EU868: 1}

// settings are what a handshake tells of a radio.
type settings struct {
	own      wire.NodeNum
	channels [wire.MaxChannels]wire.Channel
	lora     wire.LoRa
}

func (s settings) find(match func(wire.Channel) bool) (wire.Channel, bool) {
	if i := slices.IndexFunc(s.channels[:], match); i >= 0 {
		return s.channels[i], true
	}
	return wire.Channel{}, false
}

func (s settings) primary() wire.Channel {
	c, _ := s.find(func(c wire.Channel) bool { return c.Role == wire.Primary })
	return c
}

func (s settings) guestsChannel(keys bridge.Keys) (wire.Channel, bool) {
	return s.find(func(c wire.Channel) bool { return c.Role != wire.Disabled && hasKey(c, keys.Channel) })
}

func hasKey(c wire.Channel, key [32]byte) bool { return bytes.Equal(c.Settings.PSK, key[:]) }

// choose returns the channel to use, or why there is none.
func (s settings) choose(keys bridge.Keys) (wire.Channel, error) {
	guests, found := s.guestsChannel(keys)
	switch primary := s.primary(); {
	case s.lora.Region == 0:
		return wire.Channel{}, errNoRegion
	case found:
		return guests, nil
	case len(primary.Settings.PSK) < minKey:
		return wire.Channel{}, errPublicKey
	case slices.ContainsFunc(keys.Former, func(key [32]byte) bool { return hasKey(primary, key) }):
		return wire.Channel{}, errFormerKey
	default:
		return primary, nil
	}
}

func (s settings) status(keys bridge.Keys) bridge.Status {
	c, err := s.choose(keys)
	if err != nil {
		return bridge.Status{Err: err}
	}
	var warnings []string
	warn := func(fault string) { warnings = append(warnings, "The Meshtastic radio "+fault+": "+cure+".") }
	switch {
	case !hasKey(c, keys.Channel):
		warn("uses a private channel that is not the guests' channel, so the QR code will not match it")
	case c.Settings.Name != channelName:
		warn("has renamed the guests' channel, so it cannot hear those who scan the QR code")
	case c.Role != wire.Primary:
		warn("does not have the guests' channel as its primary, so it may be on another frequency than they are")
	}
	if bits := c.Settings.Precision(); bits != wire.Exact {
		warn(fmt.Sprintf("has a position precision of %d bits on its channel, not %d", bits, wire.Exact))
	}
	if !s.lora.TxEnabled {
		warn("has transmitting turned off")
	}
	return bridge.Status{Warnings: warnings}
}

// ChannelLink returns the link that gives a radio the guests' channel. It contains the key.
//
// It has LoRa settings only once a handshake has told the radio's, and b may be nil. Without
// them the apps offer Add but not Replace.
func (b *Bridge) ChannelLink(keys bridge.Keys) string {
	set := wire.ChannelSet{Settings: []wire.ChannelSettings{{
		PSK: keys.Channel[:], Name: channelName, ModuleSettings: &wire.ModuleSettings{PositionPrecision: wire.Exact},
	}}}
	if b != nil {
		b.mu.Lock()
		set.LoRaConfig = b.settings.guestsLoRa(keys)
		b.mu.Unlock()
	}
	return set.Link()
}

// guestsLoRa returns the LoRa settings for those who scan the link, or nil if the region is unknown.
func (s settings) guestsLoRa(keys bridge.Keys) *wire.LoRa {
	if s.lora.Region == 0 {
		return nil
	}
	lora := s.lora
	_, joined := s.guestsChannel(keys)
	if !joined {
		lora = wire.LoRa{UsePreset: true, ModemPreset: lora.ModemPreset, Region: lora.Region, IgnoreMQTT: lora.IgnoreMQTT}
	}
	if lora.UsePreset {
		// The radio fills these in from the preset. Without them, the link is the one that it scanned.
		lora.Bandwidth, lora.SpreadFactor, lora.CodingRate = 0, 0, 0
	}
	// A radio whose primary has no name is on the public slot without saying so.
	if (!joined || s.primary().Settings.Name == "") && lora.UsePreset && lora.ModemPreset == wire.LongFast {
		lora.ChannelNum = cmp.Or(lora.ChannelNum, publicSlots[lora.Region])
	}
	lora.HopLimit, lora.TxEnabled = cmp.Or(lora.HopLimit, hopLimit), true
	return &lora
}
