package lora

import (
	"slices"

	"github.com/posse-mesh/posse/transport"
)

var (
	_ transport.Rekeyer = (*Flood)(nil)
	_ transport.Rekeyer = (*Transport)(nil)
)

// Rekey implements [transport.Rekeyer]. The counter and the airtime spent carry on. Like the
// flood's other methods it is not safe for concurrent use, but the handler may call it.
func (f *Flood) Rekey(current transport.Secret, former ...transport.Secret) {
	for current.ID != f.keys.id && len(f.held) > 0 { // Relayed now, they would seem to be under the new secret.
		f.release(f.held[0])
	}
	f.keys, f.former = newKeys(current), nil
	for _, secret := range former {
		f.former = append(f.former, newKeys(secret))
	}
}

// keysFor returns the keys of the secret that a frame names, if it may go under that.
func (f *Flood) keysFor(frame transport.Frame) (keys, bool) {
	if frame.Secret == f.keys.id {
		return f.keys, true
	}
	i := slices.IndexFunc(f.former, func(k keys) bool { return k.id == frame.Secret })
	if i < 0 || !frame.Far || frame.Brief {
		return keys{}, false
	}
	return f.former[i], true
}

// hearFormer gives h the frames of a packet, and reports true, if it is under a former secret.
// A removed member can make such packets, so they are not relayed and touch no replay window.
func (f *Flood) hearFormer(a arrival, h transport.Handler) bool {
	for _, keys := range f.former {
		if dataType, data, err := keys.channel.Open(a.Payload); err == nil {
			for _, frame := range keys.frames(a, kind(dataType), data) {
				if frame.Secret = keys.id; frame.From != f.self || frame.Brief {
					h.Receive(frame)
				}
			}
			return true
		}
	}
	return false
}

// frames returns those of a packet's data, which are none if it is malformed or a half.
func (k keys) frames(a arrival, kind kind, data []byte) (frames []transport.Frame) {
	if kind == kindBrief && len(data) == len(briefID{}) {
		b := newBrief(data)
		return []transport.Frame{b.frame(a)}
	}
	l, ok := k.open(kind, data)
	frame, briefs, wellFormed := l.frame(a)
	if !ok || !wellFormed || kind < kindNear || kind > kindUrgent {
		return nil
	}
	for _, b := range briefs {
		frames = append(frames, b.frame(a))
	}
	return append(frames, frame)
}

// Rekey implements [transport.Rekeyer].
func (t *Transport) Rekey(current transport.Secret, former ...transport.Secret) {
	t.newSecrets.Store(new(append([]transport.Secret{current}, former...)))
	t.Wake()
}

// takeSecrets gives the flood the secrets of the last Rekey, unless it has them.
func (t *Transport) takeSecrets() {
	if secrets := t.newSecrets.Swap(nil); secrets != nil {
		t.flood.Rekey((*secrets)[0], (*secrets)[1:]...)
	}
}

// rekeying is a handler whose frames find the flood ready with the secrets that they name.
type rekeying struct {
	transport.Handler
	transport *Transport
}

func (r rekeying) Pull(room transport.Room) (transport.Frame, bool) {
	defer r.transport.takeSecrets()
	return r.Handler.Pull(room)
}
