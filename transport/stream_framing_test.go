package transport

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// packetsIn reads a line in chunks of a size.
func packetsIn(line []byte, size int) (found []packet) {
	var d deframer
	for chunk := range slices.Chunk(line, size) {
		found = slices.AppendSeq(found, d.feed(chunk))
	}
	return found
}

func TestStreamGoldenSamples(t *testing.T) {
	for sample, p := range map[string]packet{
		"000a01a1b2c3d454772f9500":           {0xa1b2c3d4, []byte{}},
		"000401a1b204d46869010621b3facf2700": {0xa1b200d4, []byte("hi\x00\x00!")},

		"00ff01a1b2c3d4" + strings.Repeat("55", 249) + "38" + strings.Repeat("55", 51) + "d9d9f6a600": {0xa1b2c3d4, bytes.Repeat([]byte{0x55}, 300)},
	} {
		line, err := hex.DecodeString(sample)
		require.NoError(t, err)
		assert.Equal(t, []packet{p}, packetsIn(line, 1))
		assert.Equal(t, line, p.encode())
	}
}

func TestPacketsOfEverySizeKeepToTheirBound(t *testing.T) {
	sizes := []int{maxStreamFrame}
	for size := range 3 * cobsRun {
		sizes = append(sizes, size)
	}
	for _, size := range sizes {
		for _, fill := range []byte{0, 1, 0xff} {
			p := packet{0x01020304, bytes.Repeat([]byte{fill}, size)}
			line := p.encode()
			require.LessOrEqual(t, len(line), maxEncoded(size))
			require.Equal(t, []packet{p}, packetsIn(line, 100))
		}
	}
	assert.Empty(t, packetsIn(packet{1, make([]byte, maxStreamFrame+1)}.encode(), 100))
}

func TestAFaultCostsOnlyThePacketThatItHits(t *testing.T) {
	before, hit, after := packet{1, []byte("before")}, packet{1, []byte("a\x00\x00fault\x00")}, packet{1, []byte("after")}
	whole := hit.encode()
	check := func(damaged []byte) {
		found := packetsIn(slices.Concat(before.encode(), damaged, after.encode()), 7)
		if len(found) == 3 { // The fault only moved one of its zeros.
			require.Equal(t, []packet{before, hit, after}, found)
		} else {
			require.Equal(t, []packet{before, after}, found)
		}
	}
	for i := range whole {
		check(whole[:i])
		check(whole[i:])
		check(slices.Concat(whole[:i], whole[i+1:]))
		for b := range 256 {
			check(slices.Concat(whole[:i], []byte{byte(b)}, whole[i:]))
			check(slices.Concat(whole[:i], []byte{byte(b)}, whole[i+1:]))
		}
	}
}

func TestANewerVersionIsDropped(t *testing.T) {
	for version, want := range map[byte]int{streamVersion: 1, streamVersion + 1: 0} {
		plain := []byte{version, 1, 2, 3, 4, 'x'}
		plain = binary.BigEndian.AppendUint32(plain, crc32.Checksum(plain, castagnoli))
		assert.Len(t, packetsIn(append(appendCOBS(nil, plain), 0), 100), want)
	}
}

func TestEndlessJunkTakesBoundedMemory(t *testing.T) {
	var d deframer
	noise := make([]byte, 1<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	for _, junk := range [][]byte{noise, bytes.Repeat([]byte("booting\r\n"), 1<<20)} {
		for chunk := range slices.Chunk(junk, 1000) {
			require.Empty(t, slices.Collect(d.feed(chunk)))
		}
		assert.Less(t, cap(d.partial), 2*maxStreamFrame)
		p := packet{1, []byte("up")}
		assert.Equal(t, []packet{p}, slices.Collect(d.feed(p.encode())))
	}
}

func FuzzDeframer(f *testing.F) {
	f.Add([]byte("junk"), []byte("data"), uint32(1), uint8(0))
	f.Add(packet{7, []byte("a\x00b")}.encode(), bytes.Repeat([]byte{1}, 300), uint32(0), uint8(9))
	f.Fuzz(func(t *testing.T, junk, data []byte, tag uint32, size uint8) {
		p := packet{tag, append([]byte{}, data[:min(len(data), maxStreamFrame)]...)}
		line := slices.Concat(junk, p.encode())
		found := packetsIn(line, 1+int(size))
		require.NotEmpty(t, found)
		require.Equal(t, p, found[len(found)-1], "a packet is read after any junk")
		require.Equal(t, packetsIn(line, len(line)), found, "however the line is cut")
		for _, p := range found {
			require.LessOrEqual(t, len(p.encode()), maxEncoded(len(p.data)))
		}
	})
}
