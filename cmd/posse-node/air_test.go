package main

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

// air starts the command, and returns its output once the hint has followed that.
func (u user) air(flags ...string) string {
	j := u.begin(nil, append([]string{"air"}, flags...)...)
	u.until(func() bool { return j.err.String() != "" })
	require.Contains(u, j.err.String(), "--radio companion+tcp://127.0.0.1:")
	return j.out.String()
}

func TestNodesTalkOverTheAirWithNoSettings(t *testing.T) {
	t.Parallel()
	addrs := strings.Fields(newUser(t).air("--radios", "2"))
	require.Len(t, addrs, 2)
	ann, bo := ann(t, "--radio", addrs[0], "--gps", "46.5,7.9", "--interval", "5s"), newUser(t)
	bo.do("init", "--name", "Bo", "--invite", ann.do("invite"))
	running := bo.run("--radio", addrs[1])
	ann.do("send", "first")
	bo.until(func() bool { return len(bo.messages()) == 1 && strings.Contains(bo.do("who"), "46.5") })
	assert.Regexp(t, `Ann .* radio`, bo.do("who"))

	require.Zero(t, running.stop())
	ann.do("send", "second")
	bo.run("--radio", addrs[1])
	bo.until(func() bool { return len(bo.messages()) == 2 })
}

func TestWhoHearsWhomOnTheAir(t *testing.T) {
	t.Parallel()
	quick := meshcore.Settings{FrequencyHz: 915_000_000, BandwidthHz: 500_000, SF: 7, CR: 5}
	for flags, want := range map[string][]string{
		"--loss 0":    {"bc", "ac", "ab"},
		"--chain":     {"b", "ac", "b"},
		"--loss 100%": {"", "", ""},
	} {
		t.Run(flags, func(t *testing.T) {
			t.Parallel()
			u := newUser(t)
			var printed struct{ Addrs []string }
			require.NoError(t, json.Unmarshal([]byte(u.air(strings.Fields("--radios 3 --json "+flags)...)), &printed))
			var radios []*radio.Radio
			for _, addr := range printed.Addrs {
				r, err := radio.Open(t.Context(), radio.Config{Where: addr, Settings: quick})
				require.NoError(t, err)
				defer r.Close()
				radios = append(radios, r)
			}
			require.Len(t, radios, 3)
			for i, r := range radios {
				const floodedGroupData, noPath = 0x19, 0
				require.NoError(t, r.Send(t.Context(), []byte{floodedGroupData, noPath, "abc"[i]}))
			}

			time.Sleep(5 * tick) // for a packet that should not come
			for i, r := range radios {
				u.until(func() bool { return len(r.Packets()) >= len(want[i]) })
				var heard []byte
				for len(r.Packets()) > 0 {
					heard = append(heard, (<-r.Packets())[2])
				}
				assert.ElementsMatch(t, []byte(want[i]), heard, "radio %d", i)
			}
		})
	}
}

func TestAirRefusesBadValues(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.refused("missing flags: --radios", "air")
	for _, n := range []string{"0", "-1", "101", "two"} {
		u.refused("--radios: want a whole number from 1 to 100", "air", "--radios", n)
	}
	for _, loss := range []string{"-1", "100.5", "NaN", "%", "some"} {
		u.refused("--loss: want a percentage from 0 to 100", "air", "--radios", "2", "--loss", loss)
	}
}
