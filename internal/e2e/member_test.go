//go:build unix

package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
)

// fastLoRa keeps a full frame under a tenth of a second.
const fastLoRa = "915,500,7,5"

var (
	bridge = beacons.Position{Lat: 46.5501, Lon: 7.9802}
	hut    = beacons.Position{Lat: 46.5603, Lon: 7.9904}
	summit = beacons.Position{Lat: 46.5705, Lon: 8.0006}
)

// member is a data directory, and the process that runs on it, if one does.
type member struct {
	*daemon
	t         testing.TB
	program   program
	name, dir string
	radio     *air.Radio // nil for a member with only IP
}

// newCrew makes the first member of a crew, on the current program.
func newCrew(t testing.TB, name string) *member { return current(t).newMember(t, name) }

func (p program) newMember(t testing.TB, name string, flags ...string) *member {
	m := &member{t: t, program: p, name: name, dir: t.TempDir()}
	m.do("init", append(flags, "--name", name)...)
	return m
}

// invite makes another member, on the same program as m.
func (m *member) invite(name string) *member { return m.inviteOn(m.program, name) }

func (m *member) inviteOn(p program, name string) *member {
	return p.newMember(m.t, name, "--invite", m.do("invite"))
}

// newAir gives each member a radio. None is in range of another yet.
func newAir(t testing.TB, cfg air.Config, members ...*member) *air.Air {
	sky := air.New(cfg)
	t.Cleanup(sky.Close)
	for _, m := range members {
		var err error
		m.radio, err = sky.AddRadio(m.name, air.Place{})
		require.NoError(t, err)
	}
	return sky
}

// start runs the member's node, which dials the given addresses.
func (m *member) start(peers ...string) {
	m.t.Helper()
	flags := []string{"--interval", "1s"}
	for _, addr := range peers {
		flags = append(flags, "--peer", addr)
	}
	m.run(flags...)
}

// run runs the member's node, on its radio if it has one.
func (m *member) run(flags ...string) {
	m.t.Helper()
	flags = append(flags, "--http", "127.0.0.1:0")
	if m.radio != nil {
		flags = append(flags, "--radio", m.radio.Addr(), "--lora", fastLoRa)
	}
	m.daemon = m.program.launch(m.t, m.name, m.dir, "run", flags...)
}

// try runs a command. Its error holds what the command wrote to standard error.
func (m *member) try(input, name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(m.t.Context(), patience)
	defer cancel()
	cmd := m.program.command(ctx, m.dir, name, args...)
	cmd.Stdin = strings.NewReader(input)
	out, err := output(cmd)
	if err != nil {
		err = fmt.Errorf("%s: %w", m.name, err)
	}
	return strings.TrimSpace(string(out)), err
}

func (m *member) do(name string, args ...string) string {
	m.t.Helper()
	out, err := m.try("", name, args...)
	require.NoError(m.t, err)
	return out
}

func (m *member) fix(p beacons.Position, flags ...string) {
	m.t.Helper()
	m.do("fix", append(flags, latLon(p))...)
}

func latLon(p beacons.Position) string { return fmt.Sprintf("%f,%f", p.Lat, p.Lon) }

func (m *member) sendAll(texts []string) {
	m.t.Helper()
	_, err := m.try(strings.Join(texts, "\n"), "send", "-")
	require.NoError(m.t, err)
}

// These are the JSON keys that scripts rely on. A null reads as zero.
type (
	status struct {
		Topic, Page string
		Addrs       []string
		Radio       struct {
			Up       bool
			Error    string
			AirtimeS float64 `json:"airtime_s"`
		}
		NeedsInvite bool `json:"needs_invite"`
		Clashes     int
		StoreError  string `json:"store_error"`
	}
	person struct {
		Name string
		beacons.Position
		FixTime time.Time `json:"fix_time"`
		Via     string
		SOS     string
		Guest   string
	}
	message struct {
		ID, From, To, Text string
		Guest              string
		Shown              bool
		HeldBy             []string `json:"held_by"`
		Delivered, Late    bool
		AtHub              bool `json:"at_hub"`
	}
)

func ask[T any](m *member, name string, args ...string) (answer T) {
	m.t.Helper()
	require.NoError(m.t, json.Unmarshal([]byte(m.do(name, append(args, "--json")...)), &answer))
	return answer
}

func (m *member) status() status      { return ask[status](m, "status") }
func (m *member) addr() string        { return m.status().Addrs[0] }
func (m *member) messages() []message { return ask[[]message](m, "messages") }

// sees returns another as m knows it, or the zero person.
func (m *member) sees(other *member) person {
	return find(ask[[]person](m, "who"), func(p person) bool { return p.Name == other.name })
}

// message returns the one with an ID, or the zero message.
func (m *member) message(id string) message {
	return find(m.messages(), func(msg message) bool { return msg.ID == id })
}

func (m *member) texts() (texts []string) {
	for _, msg := range m.messages() {
		texts = append(texts, msg.Text)
	}
	return texts
}

func find[T any](all []T, match func(T) bool) (found T) {
	if i := slices.IndexFunc(all, match); i >= 0 {
		found = all[i]
	}
	return found
}

// near allows for a beacon's rounding.
func near(a, b beacons.Position) bool { return a.DistanceM(b) < 3 }

func (m *member) meets(others ...*member) {
	m.t.Helper()
	for _, other := range others {
		until(m.t, m.name+" knows "+other.name, func() bool { return m.sees(other).Name != "" })
		until(m.t, other.name+" knows "+m.name, func() bool { return other.sees(m).Name != "" })
	}
}

func (m *member) seesAt(other *member, at beacons.Position) (p person) {
	m.t.Helper()
	until(m.t, fmt.Sprint(m.name, " sees ", other.name, " at ", at), func() bool {
		p = m.sees(other)
		return near(p.Position, at)
	})
	return p
}

func (m *member) gets(id string) (msg message) {
	m.t.Helper()
	until(m.t, m.name+" gets "+id, func() bool {
		msg = m.message(id)
		return msg.ID != ""
	})
	return msg
}

// learnsOf waits until m knows that others hold a message.
func (m *member) learnsOf(id string, holders ...*member) (msg message) {
	m.t.Helper()
	until(m.t, m.name+" learns who holds "+id, func() bool {
		msg = m.message(id)
		return !slices.ContainsFunc(holders, func(h *member) bool { return !slices.Contains(msg.HeldBy, h.name) })
	})
	return msg
}

func (m *member) confirms(id string) {
	m.t.Helper()
	until(m.t, m.name+" learns of the delivery of "+id, func() bool { return m.message(id).Delivered })
}

// numbered returns distinct texts of one length.
func numbered(prefix string, count, size int) []string {
	texts := make([]string, count)
	for i := range texts {
		texts[i] = fmt.Sprintf("%s %0*d", prefix, size-len(prefix)-1, i)
	}
	return texts
}
