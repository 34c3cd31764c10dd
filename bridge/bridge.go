package bridge

import (
	"context"
)

// Bridge carries positions, texts and calls from one network, and texts and calls to it.
// Its methods may be called from any goroutine.
type Bridge interface {
	// Medium describes the network.
	Medium() Medium
	// Run gives h what it hears until ctx ends. It rides out every fault, and is called once.
	Run(ctx context.Context, h Host)
	// Send returns nil once m has gone out and, if it is for one guest and the network can
	// tell, has arrived. Any other is tried again later. Several may be under way, one for each recipient.
	Send(ctx context.Context, m Message) error
	// Status does no I/O.
	Status() Status
}

// Medium is what never changes about a bridge.
type Medium struct {
	Network Network
	// MaxLine is the most bytes in a [Message.Line], from 100 up. Zero means that there is no limit.
	MaxLine int
	// Copies is how many times a message for all must be overheard from other members' bridges
	// for ours to leave it out. Zero means that bridges cannot hear each other.
	Copies int
}

// Status is how a bridge is doing.
type Status struct {
	// Err says why it carries nothing, if that is so.
	Err error
	// Warnings are sentences for a person, about its settings.
	Warnings []string
}

// Host is the node's side of a bridge. Its methods may be called from any goroutine.
type Host interface {
	// Hear takes all that is heard, repeats and other bridges' lines included. It reports whether the event
	// is on its way to the crew, which is when to ack it. One that is not may still go later: the node keeps the last
	// few of a guest who waits to be admitted, or who is over its rate.
	Hear(Event) bool
	// Contacts lists the admitted guests that this node has heard on the network. They outlast a restart.
	Contacts() []Contact
	// Keys change with the crew's secret, so ask each time.
	Keys() Keys
}

// Keys are derived one way from a node's secrets, and differ for each network.
type Keys struct {
	// Channel is the key of the guests' channel, which every member has.
	Channel [32]byte
	// Former are the last few keys that it had, which a removed member may know.
	Former [][32]byte
	// Own is this node's alone, and never changes.
	Own [32]byte
}
