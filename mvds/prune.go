package mvds

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
)

// ErrPruned means that a message is older than a peer's horizon, so that peer will not take it.
var ErrPruned = errors.New("mvds: the message is older than a horizon")

// The names of our own values in a store's state. Each is 8 bytes, big-endian.
const (
	// seqName has the last Seq given out when records were last dropped. A store forgets
	// those, and a reader's cursor would pass over one that was used again.
	seqName = "mvds/seq"
	// horizonPrefix, with a group's ID in hex, has our horizon in that group.
	horizonPrefix = "mvds/horizon/"
)

func horizonName(group GroupID) string { return horizonPrefix + hex.EncodeToString(group[:]) }

func encodeNumber[T Seq | int64](n T) []byte { return binary.BigEndian.AppendUint64(nil, uint64(n)) }

func (c *Core) restoreState(state map[string][]byte) error {
	c.horizons = map[GroupID]int64{}
	for name, value := range state {
		inHex, isHorizon := strings.CutPrefix(name, horizonPrefix)
		group, _ := hex.DecodeString(inHex)
		switch {
		case !isHorizon && name != seqName:
		case len(value) != 8 || isHorizon && len(group) != len(GroupID{}):
			return fmt.Errorf("mvds: the store's value %q is damaged", name)
		case isHorizon:
			c.horizons[GroupID(group)] = int64(binary.BigEndian.Uint64(value))
		default:
			c.lastSeq = Seq(binary.BigEndian.Uint64(value))
		}
	}
	return nil
}

// Prune drops a group's messages with a timestamp before a horizon, keyed or not, and
// whoever holds them. From then on we neither take nor ack any as old, and peers who
// learn that stop offering them. A horizon never goes back.
//
// Like a [Core.Put], it is tried again if its commit fails.
func (c *Core) Prune(group GroupID, horizon int64) error {
	g, err := c.group(group)
	if err == nil && horizon > g.Horizon() {
		c.horizons[group] = horizon
		c.Put(horizonName(group), encodeNumber(horizon))
		c.prune(g, horizon)
	}
	return err
}

func (c *Core) prune(g *catalog.Group, horizon int64) {
	for _, seq := range c.catalog.Prune(g, horizon) {
		c.drop(Seq(seq))
	}
	c.drop(c.damage.takeBefore(GroupID(g.ID), horizon)...)
}

// drop has the next commit delete records that the catalog does not have.
func (c *Core) drop(seqs ...Seq) { c.pending.drop(seqs) }

// dropGroup deletes the records of a group that we are not in, and our horizon in it.
func (c *Core) dropGroup(group GroupID, seqs []Seq) {
	delete(c.horizons, group)
	c.Put(horizonName(group), nil)
	c.drop(seqs...)
}
