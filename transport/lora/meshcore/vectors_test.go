package meshcore

import (
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

type hexBytes []byte

func (h *hexBytes) UnmarshalText(text []byte) (err error) {
	*h, err = hex.DecodeString(string(text))
	return err
}

func load[T any](t testing.TB, path string) (v T) {
	t.Helper()
	b, err := os.ReadFile(path)
	require.NoError(t, err)
	require.NoError(t, json.Unmarshal(b, &v))
	return v
}

type groupCase struct {
	Name, Route, Region string
	Secret, Data, Path  hexBytes
	DataType            uint16   `json:"data_type"`
	HashSize            int      `json:"path_hash_size"`
	OnAir               hexBytes `json:"on_air"`
	Hash                hexBytes `json:"packet_hash"`
}

func groupCases(t testing.TB) []groupCase {
	cases := load[struct{ Cases []groupCase }](t, "testdata/grp_data.json").Cases
	require.Len(t, cases, 36)
	return cases
}

func TestGroupDataMatchesTheFirmware(t *testing.T) {
	for _, c := range groupCases(t) {
		t.Run(c.Name, func(t *testing.T) {
			channel := NewChannel([16]byte(c.Secret))
			built := Packet{
				Route:    map[string]Route{"flood": Flood, "direct": Direct}[c.Route],
				Type:     GroupData,
				HashSize: c.HashSize,
				Path:     c.Path,
				Payload:  channel.Seal(c.DataType, c.Data),
			}.Scoped(c.Region)
			assert.EqualValues(t, c.OnAir, built.Bytes())

			parsed, err := Parse(c.OnAir)
			require.NoError(t, err)
			assert.Equal(t, built, parsed)
			assert.Equal(t, [8]byte(c.Hash), parsed.Hash())

			dataType, data, err := channel.Open(parsed.Payload)
			require.NoError(t, err)
			assert.Equal(t, c.DataType, dataType)
			assert.EqualValues(t, c.Data, data)
		})
	}
}

func TestAirtimeMatchesRadioLib(t *testing.T) {
	type row struct {
		SF, CR       uint8
		Preamble     int
		BandwidthKHz float64       `json:"bw_khz"`
		Microseconds map[int]int64 `json:"microseconds_by_length"`
	}
	checked := 0
	for _, r := range load[struct{ Rows []row }](t, "testdata/airtime.json").Rows {
		if r.SF < 7 {
			continue
		}
		s := Settings{BandwidthHz: uint32(r.BandwidthKHz * 1000), SF: r.SF, CR: r.CR}
		for n, us := range r.Microseconds {
			got := s.Airtime(n)
			if r.SF <= 8 && r.Preamble == 16 { // Firmware before v1.16.
				got = s.airtime(n, 16)
			}
			assert.Equal(t, time.Duration(us)*time.Microsecond, got, "%v, preamble %d, %d bytes", s, r.Preamble, n)
			checked++
		}
	}
	assert.Equal(t, 182, checked)
}

func TestThirdPartyPackets(t *testing.T) {
	const path = "../../../../shared/vectors/meshcore/third_party_packets.json"
	if _, err := os.Stat(path); err != nil {
		t.Skip("these packets are another project's, and are not kept in this repository")
	}
	file := load[struct {
		Key     hexBytes `json:"repeater_public_key"`
		Packets []struct {
			Hex     hexBytes
			Hash    hexBytes `json:"packet_hash"`
			Relayed hexBytes `json:"default_repeater_sends"`
		}
	}](t, path)
	require.NotEmpty(t, file.Packets)
	for _, c := range file.Packets {
		p, err := Parse(c.Hex)
		require.NoError(t, err)
		assert.EqualValues(t, c.Hex, p.Bytes())
		assert.Equal(t, [8]byte(c.Hash), p.Hash())
		require.Equal(t, c.Relayed != nil, p.Flooded())
		if p.Flooded() {
			relayed, _ := p.Relayed(file.Key)
			assert.EqualValues(t, c.Relayed, relayed.Bytes())
		}
	}
}
