package mvds

import (
	"github.com/hashicorp/golang-lru/v2/simplelru"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/wire"
	"github.com/posse-mesh/posse/transport"
)

// Caps on the half-received messages that a [Framer] keeps.
const (
	maxFramerAssemblies = 32 // the oldest goes
	maxFramerFragments  = 256
)

// Framer puts whole messages into frames, and takes them out, for a peer that stands outside
// the sync of a link: it never offers, requests or acks. On a radio, its group is the home of
// the others. It is not safe for concurrent use.
type Framer struct {
	codec      wire.Codec
	assemblies *simplelru.LRU[wire.ShortID, *wire.Assembly]
}

// NewFramer returns a framer of one group's messages on a medium.
func NewFramer(medium transport.Medium, group GroupID) *Framer {
	f := &Framer{codec: wire.RFC{MaxFrame: medium.MaxFrame}, assemblies: catalog.NewCache[*wire.Assembly](maxFramerAssemblies)}
	if id := wire.GroupID(group); medium.Radio {
		f.codec = wire.Compact{Home: &id, Groups: []wire.GroupID{id}}
	}
	return f
}

// Frames returns the data of the frames that carry a message. On a radio there are none if it is too large.
func (f *Framer) Frames(m Message) (frames [][]byte) {
	_, radio := f.codec.(wire.Compact)
	if radio && len(m.Body) > wire.MaxRadioBody(m.Timestamp) {
		return nil
	}
	if f.codec.Fragments(m.Timestamp, len(m.Body)) == 0 {
		return [][]byte{f.codec.Encode(&wire.Payload{Messages: []wire.Message{m.toWire()}, Reconciles: radio})}
	}
	cutting := f.codec.Cut(m.toWire(), wire.ID(m.ID()))
	for i := range cutting.Count() {
		frames = append(frames, f.codec.Encode(&wire.Payload{Fragments: []wire.Fragment{cutting.Fragment(i)}}))
	}
	return frames
}

// Read returns the messages that a frame's data holds or completes, unchecked and of any group.
// It reports whether the frame also shows that its sender syncs: it does unless all that it holds
// is messages and fragments.
func (f *Framer) Read(data []byte) (messages []Message, syncs bool) {
	payload, err := f.codec.Decode(data)
	if err != nil {
		return nil, false
	}
	syncs = len(payload.Claims)+len(payload.Digests)+len(payload.Pulls) > 0 || len(payload.Messages)+len(payload.Fragments) == 0
	for _, fragment := range payload.Fragments {
		payload.Messages = append(payload.Messages, f.assemble(fragment)...)
	}
	for _, m := range payload.Messages {
		messages = append(messages, fromWire(m))
	}
	return messages, syncs
}

func (f *Framer) assemble(fragment wire.Fragment) []wire.Message {
	if fragment.Count > maxFramerFragments || len(fragment.Data) > MaxBody/int(fragment.Count)*2 {
		return nil
	}
	id := fragment.ID.Short()
	a, ok := f.assemblies.Get(id)
	if !ok || a.Count() != int(fragment.Count) {
		a = new(wire.NewAssembly(int(fragment.Count)))
		f.assemblies.Add(id, a)
	}
	a.Add(fragment)
	if _, missing := a.Missing().First(); missing {
		return nil
	}
	f.assemblies.Remove(id)
	if record, ok := f.codec.Join(fragment, a.Content()); ok {
		return record.Messages
	}
	return nil
}
