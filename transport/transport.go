// Package transport is the contract between a protocol and whatever carries
// its bytes: a LoRa flood, a libp2p topic, or a carrier of your own.
//
// A transport may lose, repeat, delay and reorder frames, but never damages
// one. It pulls: when it is free to send, it asks its [Handler] for the best
// frame that fits, so priority and cancelling act until the last moment.
//
// [Datagrams] turns a plain send-and-receive carrier into a Transport, and
// [Stream] a serial line or a TCP connection. [Network] is a lossy one in memory.
package transport

import (
	"context"
	"time"
)

// PeerID names a peer. A peer has the same name on every link. On a radio a
// name is exactly [RadioNameLen] bytes.
type PeerID string

// Sizes that every radio medium keeps to.
const (
	RadioNameLen = 3   // bytes in a PeerID
	RadioFrame   = 130 // least MaxFrame
	MinBrief     = 13  // least bytes in a brief frame
	MaxBrief     = 28  // most bytes in a brief frame
)

// Priority says what a link gives up first when it is short of room.
type Priority uint8

// The priorities, lowest first.
const (
	Bulk    Priority = iota // large and unhurried; never on a radio
	History                 // a backlog, behind current traffic
	Live                    // of use only now, and soon replaced
	Normal                  // current traffic
	Urgent                  // goes first, with room held in reserve for it
)

// Medium is what never changes about a transport.
type Medium struct {
	// MaxFrame is the most bytes that one frame can hold.
	MaxFrame int
	// Shared means that every neighbour hears every frame. Otherwise a frame
	// reaches only the peer named in its To.
	Shared bool
	// Radio means a shared medium on which every byte costs airtime, and on
	// which some peers are not neighbours. Only radios carry brief frames.
	Radio bool
	// Addressed means a shared medium, and not a radio, on which a frame for one peer
	// costs far less than a frame for all, as it does through a hub.
	Addressed bool
}

// Frame is one unit sent or received. Its Data belongs to whoever is given
// the frame, and nobody changes it afterwards.
type Frame struct {
	// From is the sender. It is empty on a received brief frame.
	From PeerID
	// To is the recipient on a medium that is not shared. On an addressed medium it is
	// a hint, and may be empty: the frame goes to that peer alone if the way there is
	// known, and otherwise to all. On receipt it is set only if nobody else got the frame.
	To PeerID
	// Data is the payload. It may be empty: the frame then only says hello.
	Data []byte
	// Priority is set when sending. On receipt, a medium that marks urgent frames
	// sets it to Urgent for those.
	Priority Priority
	// Far asks that the frame travel beyond the sender's neighbours. A shared
	// medium delivers the flag with the frame.
	Far bool
	// Relayed is set on receipt if another peer passed the frame on, so that
	// hearing it does not make its sender a neighbour.
	Relayed bool
	// Addressable is set on receipt if a frame with the sender in its To would reach
	// that peer alone. Peers then repair and ack between two, and not before all.
	Addressable bool
	// Brief marks a small frame that stands alone and travels far without its
	// sender's name. Its first MinBrief bytes must differ from those of every
	// earlier one, or it is dropped as a repeat.
	Brief bool
	// Every is how often the sender makes brief frames, if it knows. A radio
	// scales its patience as a relay by it.
	Every time.Duration
	// Secret names the secret that the frame is to be sealed under, or was. It is zero
	// unless the transport is a [Rekeyer] that has been given others.
	Secret SecretID
}

// Room describes a chance to send.
type Room struct {
	// Max is the most bytes that the frame may hold. It says nothing of a cipher's padding:
	// letting whatever waits ride along saves more than fitting a block would.
	Max int
	// Floor is the lowest priority that the link takes now.
	Floor Priority
	// Riding means that a packet is leaving for the neighbours anyway, so that
	// what was waiting for a ride should come. The frame must not be Far.
	Riding bool
	// Turn is how long a full frame occupies the medium, or zero if that is
	// too short to matter. Timeouts scale with it.
	Turn time.Duration
	// Load is how much of the medium's capacity is in use: above 1, senders
	// of live traffic should slow down by that factor.
	Load float64
	// Used is the airtime so far of all frames but brief ones: ours, those that we
	// heard, and every copy that a relay made. A radio that counts it has sync kept
	// to a share of the channel.
	Used time.Duration
}

// Handler is the protocol's side of a link. Its methods may be called from
// any goroutine, and return without waiting for a disk or a network.
type Handler interface {
	// Pull returns the best frame that fits the room, if there is one.
	Pull(Room) (Frame, bool)
	// Receive takes a frame that arrived.
	Receive(Frame)
	// PeerUp says that a peer can be reached anew. A shared medium that does
	// not know who has come gives the empty name.
	PeerUp(PeerID)
}

// Transport carries frames between peers.
type Transport interface {
	// Medium describes the transport.
	Medium() Medium
	// Run carries frames until ctx ends, and then returns nil. It pulls when
	// it starts and after each Wake, until the handler has nothing more. It
	// rides out faults that can pass, and returns an error only for one that
	// cannot. It is called once, and does not use h after it returns.
	Run(ctx context.Context, h Handler) error
	// Wake says that there is something new to pull. It never blocks, and may
	// be called at any time, from inside a Handler method too.
	Wake()
}
