package meshcore

import (
	"context"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/bridgetest"
	"github.com/posse-mesh/posse/internal/meshchat"
	mesh "github.com/posse-mesh/posse/transport/lora/meshcore"
)

var (
	keys   = bridge.Keys{Channel: [32]byte{1}, Own: [32]byte{2}}
	narrow = mesh.Settings{FrequencyHz: 869_618_000, BandwidthHz: 62_500, SF: 8, CR: 8}
	hut    = beacons.Position{Lat: 46.5581, Lon: 7.8354}
	hills  = meshchat.Path{HashSize: 1, Hashes: []byte{0xbc, 0x65}}
)

// host can also refuse what it would take.
type host struct {
	bridgetest.Host
	refusing bool
}

func (h *host) Hear(e bridge.Event) bool { return h.Host.Hear(e) && !h.refusing }

// rig is a running bridge on a virtual clock. The test is its radio.
type rig struct {
	*Bridge
	t     *testing.T
	host  *host
	spare bool
	read  int // events
}

func withRig(t *testing.T, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r := &rig{Bridge: New(), t: t, host: &host{}, spare: true}
		r.host.SetKeys(keys)
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		running.Go(func() { r.Run(ctx, r.host) })
		defer running.Wait()
		defer cancel()
		test(t, r)
	})
}

// hear returns the events that some packets bring.
func (r *rig) hear(packets ...mesh.Packet) []bridge.Event {
	for _, p := range packets {
		r.Hear(p)
		synctest.Wait()
	}
	events := r.host.Events()[r.read:]
	r.read += len(events)
	return events
}

// next waits for a packet, for some time at most.
func (r *rig) next(within time.Duration) (mesh.Packet, bool) {
	for end := time.After(within); ; {
		if p, ok := r.Pull(r.spare); ok {
			r.Sent(narrow.Airtime(p.Len()), nil)
			return p, true
		}
		select {
		case <-r.Ready():
		case <-end:
			return mesh.Packet{}, false
		}
	}
}

// sent returns all that the bridge transmits in a while.
func (r *rig) sent(while time.Duration) (packets []mesh.Packet) {
	for end := time.Now().Add(while); time.Now().Before(end); {
		if p, ok := r.next(time.Until(end)); ok {
			packets = append(packets, p)
		}
	}
	return packets
}

// one returns the only packet of the next second.
func (r *rig) one() mesh.Packet {
	r.t.Helper()
	packets := r.sent(time.Second)
	require.Len(r.t, packets, 1)
	return packets[0]
}

func (r *rig) send(m bridge.Message) <-chan error {
	result := make(chan error, 1)
	go func() { result <- r.Send(r.t.Context(), m) }()
	synctest.Wait()
	return result
}

// person is the far end of a conversation.
type person struct {
	bridge.Guest
	*meshchat.Pair
	t  *testing.T
	id meshchat.Identity
}

func newPerson(t *testing.T, seed int) person {
	id := meshchat.NewIdentity([32]byte{9, byte(seed), byte(seed >> 8)})
	pair, err := id.Pair(meshchat.NewIdentity(keys.Own).Key)
	require.NoError(t, err)
	return person{bridge.Guest{ID: id.Key.String(), Name: "Gil"}, pair, t, id}
}

func (r *rig) admit(paired bool, people ...person) {
	contacts := r.host.Contacts()
	for _, p := range people {
		contacts = append(contacts, bridge.Contact{Guest: p.Guest, Paired: paired})
	}
	r.host.SetContacts(contacts...)
}

func (p person) text(t meshchat.Text) mesh.Packet { return p.Seal(meshchat.TypeText, t.Plain()) }

func (p person) path(path meshchat.Path, extraType mesh.Type, extra []byte) mesh.Packet {
	return p.Seal(meshchat.TypePath, meshchat.PathReturn{Path: path, ExtraType: extraType, Extra: extra}.Plain())
}

// open reads a packet as it is at the end of its path.
func open[T any](p person, packet mesh.Packet, parse func([]byte) (T, bool)) T {
	p.t.Helper()
	packet.Path = nil
	plain, _ := p.Open(packet)
	v, ok := parse(plain)
	require.True(p.t, ok)
	return v
}

func said(stamp uint32, body string) mesh.Packet {
	return channel(keys).Seal(meshchat.Text{Stamp: stamp, Body: body})
}

// through returns a flood as it is after some repeaters.
func through(path meshchat.Path, p mesh.Packet) mesh.Packet {
	p.HashSize, p.Path = path.HashSize, path.Hashes
	return p
}

func neighbourly(p mesh.Packet) mesh.Packet { return meshchat.Path{}.Direct(p) }

func ackOf(payload []byte) mesh.Packet {
	return mesh.Packet{Route: mesh.Direct, Type: meshchat.TypeAck, Payload: payload}
}
