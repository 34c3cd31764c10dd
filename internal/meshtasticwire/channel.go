package meshtasticwire

import (
	"encoding/base64"
	"errors"
	"strings"
)

// Channel is one of a radio's channels.
type Channel struct {
	Index    uint32          `pb:"1"`
	Settings ChannelSettings `pb:"2"`
	Role     Role            `pb:"3"`
}

// MaxChannels is how many channels a radio has.
const MaxChannels = 8

// Role is what a channel is to a radio.
type Role uint32

// The roles. A disabled channel may still have a key.
const (
	Disabled Role = iota
	Primary
	Secondary
)

// ChannelSettings describe a channel. Radios share it only if they agree on both its key and its name.
type ChannelSettings struct {
	PSK            []byte          `pb:"2"`
	Name           string          `pb:"3"`
	ModuleSettings *ModuleSettings `pb:"7"`
}

// Precision returns how many bits of each coordinate are shared on the channel.
func (s ChannelSettings) Precision() uint32 {
	if s.ModuleSettings == nil {
		return 0
	}
	return s.ModuleSettings.PositionPrecision
}

// ModuleSettings say what is shared on a channel.
type ModuleSettings struct {
	PositionPrecision uint32 `pb:"1"`
}

// Exact is the precision that keeps every bit.
const Exact = 32

// LoRa has the settings that the radios of a mesh have in common.
type LoRa struct {
	UsePreset    bool   `pb:"1"`
	ModemPreset  uint32 `pb:"2"`
	Bandwidth    uint32 `pb:"3"`
	SpreadFactor uint32 `pb:"4"`
	CodingRate   uint32 `pb:"5"`
	Region       Region `pb:"7"`
	HopLimit     uint32 `pb:"8"`
	TxEnabled    bool   `pb:"9"`
	// ChannelNum is the frequency slot. If it is zero, the primary channel's name picks one.
	ChannelNum        uint32  `pb:"11"`
	OverrideFrequency float32 `pb:"14,fixed"`
	IgnoreMQTT        bool    `pb:"104"`
}

// LongFast is the stock modem preset.
const LongFast = 0

// Region is a band plan. A radio whose region is zero neither hears nor sends.
type Region uint32

// Some regions.
const (
	US    Region = 1
	EU868 Region = 3
	ANZ   Region = 6
)

// ChannelSet is what a channel link holds. Its first channel is the primary.
type ChannelSet struct {
	Settings   []ChannelSettings `pb:"1"`
	LoRaConfig *LoRa             `pb:"2"`
}

const linkPrefix = "https://meshtastic.org/e/#"

// Link returns the URL that the apps scan. It contains the keys.
func (s ChannelSet) Link() string {
	return linkPrefix + base64.RawURLEncoding.EncodeToString(Marshal(s))
}

// ParseLink undoes [ChannelSet.Link].
func ParseLink(link string) (ChannelSet, error) {
	encoded, found := strings.CutPrefix(link, linkPrefix)
	b, err := base64.RawURLEncoding.DecodeString(encoded)
	if !found || err != nil {
		return ChannelSet{}, errors.New("not a Meshtastic channel link")
	}
	return Unmarshal[ChannelSet](b)
}
