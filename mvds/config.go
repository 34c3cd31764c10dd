package mvds

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// Mode says how a new message is first sent.
type Mode uint8

// The RFC's two modes.
const (
	BatchMode       Mode = iota // message, ack
	InteractiveMode             // offer, request, message, ack
)

// Group is a set of messages and the peers who keep it in step.
type Group struct {
	ID GroupID
	// Peers are the listed members. They are retried on every link whether
	// or not they are heard.
	Peers []transport.PeerID
	// Open makes a member of whoever is heard. Use it only over transports
	// that keep strangers out.
	Open bool
	// Home saves five bytes a message on a radio, by leaving the group
	// unnamed. All who share the radio's secret must have the same home.
	Home bool
}

// Config describes one peer.
type Config struct {
	// Self is our name, of up to 64 bytes. Over a radio, all names are transport.RadioNameLen bytes.
	Self transport.PeerID
	// Groups are those that we are in from the start. A store does not remember them.
	Groups []Group
	Mode   Mode
	// Policy judges each message. If it is nil, all are ordinary.
	Policy Policy
	// Retry is the least wait for an ack, one second by default. A radio adds
	// to it, and it grows while a peer does not answer.
	Retry time.Duration
}

func (cfg Config) validate(media []transport.Medium) error {
	if cfg.Self == "" {
		return errors.New("mvds: a Config needs a Self")
	}
	names, ids, homes := []transport.PeerID{cfg.Self}, map[GroupID]bool{}, 0
	for i, g := range cfg.Groups {
		if names = append(names, g.Peers...); g.Home {
			homes++
		}
		if ids[g.ID] || homes > 1 {
			return fmt.Errorf("mvds: group %d repeats the ID of another, or is a second Home", i)
		}
		ids[g.ID] = true
	}
	slices.Sort(names)
	names = slices.Compact(names)
	if len(names) > catalog.MaxHearsay || slices.ContainsFunc(names, func(name transport.PeerID) bool { return !catalog.ValidName(name) }) {
		return fmt.Errorf("mvds: the groups may list at most %d peers, and a name is 1 to %d bytes", catalog.MaxHearsay-1, catalog.MaxName)
	}
	for _, m := range media {
		least := wire.MinFrame
		if m.Radio {
			least = transport.RadioFrame
			if err := cfg.validateRadio(names); err != nil {
				return err
			}
		}
		if m.MaxFrame < least {
			return fmt.Errorf("mvds: a link carries %d bytes a frame, and needs %d", m.MaxFrame, least)
		}
	}
	return nil
}

func (cfg Config) validateRadio(names []transport.PeerID) error {
	for _, name := range names {
		if len(name) != transport.RadioNameLen {
			return fmt.Errorf("mvds: over a radio a name is %d bytes, and %q is %d", transport.RadioNameLen, name, len(name))
		}
	}
	for i, g := range cfg.Groups {
		for _, other := range cfg.Groups[:i] {
			if [wire.GroupPrefixLen]byte(g.ID[:]) == [wire.GroupPrefixLen]byte(other.ID[:]) {
				return fmt.Errorf("mvds: over a radio, group IDs must differ in their first %d bytes", wire.GroupPrefixLen)
			}
		}
	}
	return nil
}
