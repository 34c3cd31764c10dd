package air

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.DecodeString(string(text))
	return err
}

func load[T any](t testing.TB, name string) (v T) {
	t.Helper()
	b, err := os.ReadFile("testdata/" + name)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(b, &v))
	return v
}

type step struct {
	Key         hexBytes `json:"repeater_public_key"`
	Heard, Sent hexBytes
}

type forwarding struct {
	Key   hexBytes `json:"repeater_public_key"`
	Chain []step   `json:"three_repeater_chain"`
	Cases []struct {
		Name, Note string
		CLI        []struct{ Command string }
		Steps      []step
	}
}

// console applies a line typed at a repeater.
func console(t *testing.T, r *Repeater, line string) {
	words := strings.Fields(line)
	value := words[2]
	number, _ := strconv.Atoi(value)
	switch words[1] {
	case "put", "allowf":
		r.Regions = append(r.Regions, value)
	case "denyf":
		r.DenyUnscoped = value == "*"
		r.Regions = slices.DeleteFunc(r.Regions, func(name string) bool { return name == value })
	case "repeat":
		r.Off = value == "off"
	case "flood.max":
		r.FloodMax = number
	case "flood.max.unscoped":
		r.FloodMaxUnscoped = number
	case "loop.detect":
		r.Loops = LoopDetect(slices.Index([]string{"off", "minimal", "moderate", "strict"}, value))
	default:
		t.Fatalf("unknown command %q", line)
	}
}

func TestRepeaterMatchesTheFirmware(t *testing.T) {
	file := load[forwarding](t, "repeater_forwarding.json")
	require.Len(t, file.Cases, 58)
	for _, c := range file.Cases {
		t.Run(c.Name, func(t *testing.T) {
			r := NewRepeater([32]byte(file.Key))
			for _, line := range c.CLI {
				console(t, r, line.Command)
			}
			for _, s := range c.Steps {
				if strings.HasPrefix(c.Note, "Firmware quirk") {
					s.Sent = nil // We refuse the 64th hop, where its count overflows.
				}
				sent, ok := r.Hear(s.Heard)
				assert.Equal(t, s.Sent != nil, ok)
				assert.EqualValues(t, s.Sent, sent)
			}
		})
	}
	for _, s := range file.Chain {
		sent, _ := NewRepeater([32]byte(s.Key)).Hear(s.Heard)
		assert.EqualValues(t, s.Sent, sent)
	}
}

// flood is the nth of some distinct packets.
func flood(n int) []byte { return []byte{0x19, 0, 0xc0, 0xdb, byte(n >> 8), byte(n)} }

func TestRepeaterForgetsAfter160Packets(t *testing.T) {
	for between, want := range map[int]bool{159: false, 160: true} {
		r := NewRepeater([32]byte{1})
		for n := range 1 + between {
			r.Hear(flood(n))
		}
		_, again := r.Hear(flood(0))
		assert.Equal(t, want, again, "%d packets between", between)
	}
}

func FuzzRepeater(f *testing.F) {
	f.Add(flood(1))
	f.Add([]byte{0x1a, 1, 1, 1, 2, 3, 4})
	f.Fuzz(func(t *testing.T, packet []byte) {
		r := NewRepeater([32]byte{1})
		r.Loops = LoopMinimal
		sent, _ := r.Hear(packet)
		_, again := r.Hear(sent)
		require.False(t, again, "it relayed its own echo")
	})
}
