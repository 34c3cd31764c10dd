package node

import (
	"context"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/crew"
)

// AllGuests is whom to [Node.Send] to in order to reach them all, unless a member has that name. The crew reads it too.
const AllGuests = crew.AllGuests

// Guest is someone on another network: one that the crew has on its map or has decided on, or that our bridges have heard.
type Guest struct {
	// ID tells namesakes apart, and is the same on every node. It is no [Person.ID].
	ID string
	// Name is the guest's own claim, and anyone could make it.
	Name    string
	Network bridge.Network
	// Address is what its network knows it by, if that is more than a name and this node has heard it.
	Address string
	// One that is neither admitted nor ignored waits. Calling means that its call for help waits with it.
	Admitted, Ignored, Calling bool
}

// Guests lists the guests of the current operation by name.
func (n *Node) Guests() (all []Guest) {
	n.driver.Do(func() {
		for _, g := range n.member.Guests() {
			all = append(all, Guest{g.ID, g.Name, g.Network, g.Address, g.Admitted, g.Ignored, g.Calling})
		}
	})
	return all
}

// AdmitGuest lets in a guest, given by name or ID, at every member's bridge. Whoever has the guests' channel needs no admitting.
func (n *Node) AdmitGuest(ctx context.Context, who string) error {
	return n.decide(ctx, func() error { return n.member.AdmitGuest(who) })
}

// IgnoreGuest takes a guest off the map, ends its call, and has every bridge drop whatever it sends.
func (n *Node) IgnoreGuest(ctx context.Context, who string) error {
	return n.decide(ctx, func() error { return n.member.IgnoreGuest(who) })
}

// GuestKeys returns what a bridge to a network is given by [bridge.Host.Keys], so that guests can be invited.
func (n *Node) GuestKeys(network bridge.Network) (keys bridge.Keys) {
	n.driver.Do(func() { keys = n.member.GuestKeys(network) })
	return keys
}
