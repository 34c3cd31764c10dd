package lora

import (
	"crypto/aes"
	"encoding/binary"
	"encoding/hex"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

func unhex(t testing.TB, text string) []byte {
	data, err := hex.DecodeString(text)
	require.NoError(t, err)
	return data
}

// These were sent by the first release. Radios in the field go on sending such
// bytes, and disks hold such a state, so never make them anew.
const (
	goldenBrief   = "19002f05f4672bbdbe10068f939b4f2000be35141b"
	goldenBundle  = "19002fa700da988e263c8a7ee737f1822c7c04ff9fb64e47d61dd4563a6d74ed91df34e2be9bee7e0290672e150b96f8f3365890da"
	goldenNear    = "1a002f24cc4b5ca9e20f0680c5f5261cad9fb2d27b4fe3fe28331d42abe106fdf371f69361"
	goldenFar     = "19002f8dbdbb5dc30658d038c8481973614d0d5bd1"
	goldenUrgent  = "19002facb807d6162152ef918cc0a4eb30b5ff0025b3563bab32858da0c9f3e1d410d15b9f"
	goldenCatchUp = "1a002fa219ed639051605fa3c92173ba47ba24922bbd3681ed64107f915c8e898082dc1896" // from bob: ann's counter has reached 1000

	goldenState = "01" + "0003e8" + "03616e6e" + // counter 1000, ann
		"000c" + "0bb8" + "001e8480" + "0000" + "000f4240" + // 2 s of airtime 3000 s ago, and 1 s now
		"626f62" + "000002" + "0000000000000001" // bob's counter 2 is used, and 1 is not
)

func TestGoldenFrames(t *testing.T) {
	briefFrame := func(data []byte, relayed bool) transport.Frame {
		return transport.Frame{Data: data, Brief: true, Far: true, Relayed: relayed}
	}
	for packet, want := range map[string][]transport.Frame{
		goldenBrief: {briefFrame(beacon(1).Data, false)},
		goldenBundle: {
			briefFrame(append(beacon(2).Data, "tail"...), false), briefFrame(beacon(7).Data, true),
			{From: "ann", Data: []byte("rider")},
		},
		goldenNear:   {{From: "ann", Data: []byte("near")}},
		goldenFar:    {{From: "ann", Data: []byte("far"), Far: true}},
		goldenUrgent: {{From: "ann", Data: []byte("urgent"), Priority: transport.Urgent, Far: true}},
	} {
		assert.Equal(t, want, newStation(t, "cat", FloodConfig{}).hear(unhex(t, packet)))
	}

	ann := newStation(t, "ann", FloodConfig{})
	assert.Empty(t, ann.hear(unhex(t, goldenCatchUp)))
	assert.EqualValues(t, 1000, ann.counter)
}

func TestGoldenState(t *testing.T) {
	ann := newStation(t, "ann", FloodConfig{})
	ann.restart(unhex(t, goldenState))
	assert.Equal(t, goldenState, hex.EncodeToString(ann.State(0)))
	assert.Equal(t, 3*time.Second, ann.Stats(599*time.Second).Airtime)
	assert.Equal(t, time.Second, ann.Stats(601*time.Second).Airtime)
	assert.EqualValues(t, 1000, ann.counter)
	assert.Empty(t, ann.hear(flooded(ann.keys.seal(long{kindFar, name([]byte("bob")), 2, nil}))))
	assert.Len(t, ann.hear(flooded(ann.keys.seal(long{kindFar, name([]byte("bob")), 1, nil}))), 1)
}

func TestABadStateIsRefused(t *testing.T) {
	_, err := NewFlood(FloodConfig{State: unhex(t, "02"+goldenState[2:])})
	assert.ErrorContains(t, err, "has format 2")
	_, err = NewFlood(FloodConfig{State: unhex(t, goldenState[:len(goldenState)-2])})
	assert.ErrorContains(t, err, "damaged")
}

func TestAPlainBriefFrameIs21BytesOnAir(t *testing.T) {
	packet := newStation(t, "ann", FloodConfig{}).send(beacon(1))
	assert.Len(t, packet, 21)
	assert.Equal(t, goldenBrief, hex.EncodeToString(packet))
}

func TestTheLargestFramesFit(t *testing.T) {
	ann := newStation(t, "ann", FloodConfig{Region: "alps", HashSize: 3})
	bob := newStation(t, "bob", FloodConfig{})
	text, longest := strings.Repeat("x", transport.RadioFrame), beacon(1)
	longest.Data = append(longest.Data, text[:transport.MaxBrief-transport.MinBrief]...)
	for _, f := range []transport.Frame{near(text), far(text), longest} {
		packet := ann.send(f)
		assert.LessOrEqual(t, len(packet), maxPacket)
		assert.True(t, slices.ContainsFunc(bob.hear(packet), func(got transport.Frame) bool { return slices.Equal(got.Data, f.Data) }))
	}
}

func TestBadPacketsAreDroppedAndCounted(t *testing.T) {
	ann, _, _ := stations(t)
	open := func(f transport.Frame) (packet, data []byte) {
		packet = ann.send(f)
		_, data, err := ann.keys.channel.Open(parse(t, packet).Payload)
		require.NoError(t, err)
		return packet, data
	}
	packet, left := open(far("meet at the north hut, then go left "))
	_, right := open(far("meet at the south hut, then go right"))
	// Sealing gives these a true MAC, as one guess in 65,536 would.
	sealed := func(k kind, data []byte) []byte { return flooded(ann.keys.channel.Seal(uint16(k), data)) }
	const firstBlock = aes.BlockSize - 3

	flipped := slices.Clone(packet)
	flipped[len(flipped)-1] ^= 1
	advert := slices.Clone(packet)
	advert[0] = 4<<2 | byte(meshcore.Flood)

	for what, c := range map[string]struct {
		packet []byte
		want   FloodStats
	}{
		"empty":          {nil, FloodStats{Damaged: 1}},
		"cut short":      {packet[:len(packet)-1], FloodStats{Damaged: 1}},
		"bit flipped":    {flipped, FloodStats{Damaged: 1}},
		"spliced":        {sealed(kindFar, slices.Concat(left[:firstBlock], right[firstBlock:])), FloodStats{Damaged: 1}},
		"made urgent":    {sealed(kindUrgent, left), FloodStats{Damaged: 1}},
		"lengthened":     {sealed(kindFar, append(left, make([]byte, aes.BlockSize)...)), FloodStats{Damaged: 1}},
		"long but bare":  {sealed(kindBrief, left), FloodStats{Damaged: 1}},
		"later format":   {sealed(kindBrief+0x10, left), FloodStats{Foreign: 1}},
		"another secret": {flooded(newKeys(transport.Secret{Key: [32]byte{2}}).seal(long{kind: kindFar})), FloodStats{Foreign: 1}},
		"an advert":      {advert, FloodStats{Foreign: 1}},
	} {
		bob := newStation(t, "bob", FloodConfig{})
		assert.Empty(t, bob.hear(c.packet), what)
		assert.Empty(t, bob.rest(), what)
		got := bob.Stats(bob.now)
		assert.Equal(t, c.want, FloodStats{Damaged: got.Damaged, Foreign: got.Foreign, Received: got.Received}, what)
		assert.Len(t, bob.hear(packet), 1, "%s must not use up the counter", what)
	}
}

// A surplus block would give an old beacon a new name in repeaters' seen tables.
func TestASurplusBlockIsRefusedWhateverItsMAC(t *testing.T) {
	ann, bob, _ := stations(t)
	packet := ann.send(beacon(1))
	packet = append(packet, packet[len(packet)-aes.BlockSize:]...)
	for mac := range 1 << 16 {
		binary.BigEndian.PutUint16(packet[3:], uint16(mac))
		bob.Hear(bob.now, packet, bob)
	}
	assert.Empty(t, bob.in)
	assert.EqualValues(t, 1<<16, bob.Stats(bob.now).Damaged)
}

func TestAReplayIsDroppedAcrossARestart(t *testing.T) {
	ann, bob, _ := stations(t)
	late, packets := ann.send(far("late")), [][]byte{ann.send(near("a")), ann.send(far("b")), ann.send(urgent("c"))}
	assert.Len(t, bob.hear(packets...), 3)
	assert.Empty(t, bob.hear(packets...))

	bob.restart(bob.State(bob.now))
	assert.Empty(t, bob.hear(packets...))
	assert.EqualValues(t, 3, bob.Stats(0).Repeated)
	assert.Len(t, bob.hear(late, late), 1, "a late frame is no replay")

	ann.restart(ann.State(ann.now))
	assert.Empty(t, ann.hear(packets...), "our own")
	assert.Len(t, bob.hear(ann.send(near("a"))), 1, "the counter goes on")
}

func TestALostCounterCatchesUp(t *testing.T) {
	ann, bob, _ := stations(t)
	ann.restart(nil)
	for range 10 {
		bob.hear(ann.send(near("before")))
	}
	ann.restart(nil)
	assert.Empty(t, bob.hear(ann.send(near("after"))))
	ann.hear(bob.rest()...)
	assert.Len(t, bob.hear(ann.send(near("after"))), 1)
}

func TestALostCounterCatchesUpThroughANewcomer(t *testing.T) {
	ann, bob, cat := stations(t)
	for range 100 {
		cat.hear(ann.send(near("before")))
	}
	ann.restart(nil)
	assert.Empty(t, cat.hear(bob.relay(ann.send(far("after")))...))
	ann.hear(bob.relay(cat.rest()...)...)
	ann.rest()
	assert.Len(t, cat.hear(bob.relay(ann.send(far("after")))...), 1)
}

// FuzzHear gives a flood bytes as they are, and sealed as only a member could.
func FuzzHear(f *testing.F) {
	var u bundle
	u.add(newBrief(beacon(1).Data), maxBody)
	u.add(newBrief(append(beacon(9).Data, "tail"...)), maxBody)
	f.Add(u.append(nil), byte(kindNear-kindBrief), byte(1))
	f.Add(beacon(1).Data, byte(0), byte(2))
	f.Add([]byte("bob\x7f\xff\xff"), byte(kindCatchUp-kindBrief), byte(0))
	f.Add(unhex(f, goldenUrgent), byte(kindUrgent-kindBrief), byte(63))
	f.Fuzz(func(t *testing.T, data []byte, which, hops byte) {
		ann := newStation(t, "ann", FloodConfig{})
		bob := newStation(t, "bob", FloodConfig{MaxHops: maxHops})
		k, body := kindBrief+kind(which%7), data[:min(len(data), maxBody)]
		packets := [][]byte{data}
		for _, payload := range [][]byte{bob.keys.channel.Seal(uint16(k), body), bob.keys.seal(long{k, name{1}, 1, body})} {
			packets = append(packets, meshcore.Packet{Route: meshcore.Flood, Type: meshcore.GroupData, Path: make([]byte, hops%64), Payload: payload}.Bytes())
		}
		for _, got := range bob.hear(packets...) {
			require.True(t, !got.Brief || len(got.Data) >= transport.MinBrief && len(got.Data) <= transport.MaxBrief)
		}
		require.Empty(t, bob.hear(packets...), "nothing is taken twice")
		for _, packet := range bob.rest() {
			require.LessOrEqual(t, len(packet), maxPacket)
			require.True(t, parse(t, packet).Type == meshcore.GroupData)
		}
		require.NotEmpty(t, ann.hear(bob.send(far("still here"))))
	})
}

func FuzzRestore(f *testing.F) {
	f.Add(unhex(f, goldenState))
	f.Add(unhex(f, "0100000000"+"fffc"+strings.Repeat("000000000001", 0xFFFC/6)))
	f.Fuzz(func(t *testing.T, state []byte) {
		if _, err := NewFlood(FloodConfig{State: state}); err != nil {
			return
		}
		ann := newStation(t, "ann", FloodConfig{})
		ann.restart(state)
		ann.out = append(ann.out, urgent("help"))
		ann.next(time.Minute)
		ann.restart(ann.State(ann.now))
		ann.out = nil
		// No state silences a radio for much over an hour.
		require.NotNil(t, ann.send(urgent("help")))
	})
}
