//go:build unix

package e2e

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/internal/guesttest/meshcoretest"
	"github.com/posse-mesh/posse/internal/guesttest/meshtastictest"
	"github.com/posse-mesh/posse/internal/guesttest/taktest"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
	"github.com/posse-mesh/posse/transport/lora/radio"
)

type (
	guestLinks struct {
		Channel    string `json:"meshcore_channel"`
		Contact    string `json:"meshcore_contact"`
		Meshtastic string `json:"meshtastic_channel"`
	}
	guest struct {
		Name, Guest string
		Admitted    bool
	}
)

func (m *member) guests() []guest { return ask[[]guest](m, "guests") }

// takAddr reads the address out of the invite, as a person would.
func (m *member) takAddr() string {
	_, link, _ := strings.Cut(m.do("guests", "invite"), "posse,")
	host, rest, _ := strings.Cut(link, ",")
	port, _, _ := strings.Cut(rest, ",")
	return host + ":" + port
}

func (m *member) admits(name string) {
	m.t.Helper()
	until(m.t, name+" waits at "+m.name, func() bool {
		return slices.ContainsFunc(m.guests(), func(g guest) bool { return g.Name == name && !g.Admitted })
	})
	m.do("guests", "admit", name)
}

// retry is for what a stock MeshCore radio sends once, with no ack: packets collide, so its user tries again.
func retry(t *testing.T, what string, try func(n int), holds func() bool) {
	t.Helper()
	var tried time.Time
	var tries int
	until(t, what, func() bool {
		if time.Since(tried) > 15*time.Second {
			tried, tries = time.Now(), tries+1
			try(tries)
		}
		return holds()
	})
}

func north(km float64) beacons.Position {
	return beacons.Position{Lat: summit.Lat + km/111, Lon: summit.Lon}
}

// Ana and Bo both bridge to all three networks, and Cy has only a radio, which reaches Bo's.
// The bridges also meet over IP: by radio alone, a collision can rightly make both raise one call.
func TestAGuestOfEachKindIsSeenHeardAndAnsweredAcrossARadio(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, cy, spare := ana.invite("Bo"), ana.invite("Cy"), &member{name: "spare"}
	sky, mesh := newAir(t, air.Config{}, ana, bo, cy, spare), meshtastictest.NewMesh(t)
	sky.Link(cy.radio.Station, bo.radio.Station, ana.radio.Station, spare.radio.Station, bo.radio.Station)
	channel := ask[guestLinks](ana, "guests", "invite").Meshtastic
	bridging := func(more ...string) []string {
		return append(more, "--interval", "5s", "--duty", "100", "--guests", "--meshtastic", mesh.Radio(channel).Listen(), "--tak", "127.0.0.1:0")
	}
	ana.run(bridging()...)
	bo.run(bridging("--peer", ana.addr())...)
	cy.run("--interval", "5s", "--duty", "100")
	cy.fix(summit)
	cy.do("mark", "Hut", latLon(north(5)))
	cy.do("area", "North", latLon(north(1)), latLon(north(2)), latLon(beacons.Position{Lat: summit.Lat, Lon: summit.Lon + 0.01}))
	for _, m := range []*member{ana, bo, cy} {
		until(t, m.name+" knows both bridges", func() bool {
			s := ask[struct {
				BridgedBy map[string][]string `json:"bridged_by"`
			}](m, "status")
			return len(s.BridgedBy["tak"]) == 2 && !strings.Contains(m.do("status"), "down")
		})
		for _, bridge := range []*member{ana, bo} { // One that has not been heard is passed over.
			until(t, m.name+" has heard "+bridge.name, func() bool { return m == bridge || m.sees(bridge).Via != "" })
		}
	}

	links := ask[guestLinks](ana, "guests", "invite")
	require.Equal(t, links.Channel, ask[guestLinks](bo, "guests", "invite").Channel)
	settings, err := meshcore.ParseSettings(fastLoRa)
	require.NoError(t, err)
	mia := meshcoretest.New(t, meshcoretest.Config{
		Radio: radio.Config{Where: spare.radio.Addr(), Settings: settings}, Name: "Mia", ChannelLink: links.Channel, ContactLink: links.Contact,
	})
	mel := mesh.Volunteer("Mel", links.Meshtastic)
	tom, tomAtBo := taktest.Dial(t, ana.takAddr(), "ANDROID-1", "Tom"), taktest.Dial(t, bo.takAddr(), "ANDROID-1", "Tom")
	chats := func(c *taktest.Client) (texts []string) {
		for _, chat := range c.Chats() {
			texts = append(texts, chat.From+": "+chat.Text)
		}
		return texts
	}

	// Seen.
	mia.AllowTelemetry(north(1), 3900)
	retry(t, "Ana has Mia's advert", func(int) { mia.Advertise(north(1)) }, func() bool { return len(ana.guests()) > 0 })
	mel.SendName()
	mel.SendPosition(north(2).Lat, north(2).Lon)
	tom.Position(north(3).Lat, north(3).Lon)
	tomAtBo.Position(north(3).Lat, north(3).Lon)
	cy.seesAt(&member{name: "Mel"}, north(2))
	assert.Empty(t, tom.Events(), "TAK gets nothing until it is admitted")
	ana.admits("Mia")
	ana.admits("Tom")
	cy.seesAt(&member{name: "Tom"}, north(3))
	until(t, "Cy sees Mia", func() bool { return cy.sees(&member{name: "Mia"}).DistanceM(north(1)) < 15 })
	until(t, "Tom sees the map", func() bool {
		var names []string
		for _, e := range tom.Map() {
			names = append(names, e.Contact.Callsign)
		}
		return !slices.ContainsFunc([]string{"Cy", "Hut", "North", "Mel (Meshtastic guest)"}, func(name string) bool { return !slices.Contains(names, name) })
	})

	// Heard.
	mel.SendText("Mel at the ford")
	mel.SendWaypoint(7, "Boot print", north(4).Lat, north(4).Lon)
	tom.ChatAll("Tom on the ridge")
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	require.True(t, mia.Tell(ctx, "Mia by the lake"))
	for text, want := range map[string][2]string{"Mel at the ford": {"Mel", "meshtastic"}, "Tom on the ridge": {"Tom", "tak"}, "Mia by the lake": {"Mia", "meshcore"}} {
		msg := cy.reads(text)
		assert.Equal(t, want, [2]string{msg.From, msg.Guest})
		assert.Equal(t, want[1], cy.sees(&member{name: want[0]}).Guest)
	}

	// Answered.
	for _, name := range []string{"Mia", "Mel", "Tom"} {
		id := cy.do("send", "--to", name, "Thanks, "+name)
		until(t, name+" has been passed it", func() bool { return cy.message(id).Shown })
	}
	cy.do("send", "--to", "guests", "All back by six")
	until(t, "Mel and Tom have the text for all", func() bool { return len(mel.Texts()) > 1 && len(tom.Chats()) > 1 && len(tomAtBo.Chats()) > 0 })

	// A call, and its answer.
	mel.SendBell("Twisted ankle")
	until(t, "Cy has Mel's call", func() bool { return cy.sees(&member{name: "Mel"}).SOS == "raised" })
	cy.do("sos", "--answer", "Mel")
	until(t, "Mel is told", func() bool { return len(mel.Texts()) > 2 })
	until(t, "the last of it has gone round", func() bool {
		return strings.Contains(cy.do("mark"), "Boot print") && len(tom.Chats()) > 2 && len(ana.texts()) == 4 && len(bo.texts()) == 4
	})

	// Nothing is doubled.
	assert.Equal(t, []string{"Cy (posse): Thanks, Mel", "Cy (posse): All back by six", "Cy (posse): I have seen your SOS."}, mel.Texts())
	assert.Equal(t, []string{"Cy: Thanks, Tom", "Cy: All back by six"}, chats(tom)[:2])
	assert.Len(t, tom.Chats(), 3)
	assert.Equal(t, 1, strings.Count(cy.do("mark"), "Boot print"))
	assert.Len(t, cy.texts(), 7)
	assert.Equal(t, meshcoretest.Text{Body: "Cy (posse): Thanks, Mia", Direct: true}, mia.Texts()[0])

	// MeshCore's channel, both ways.
	retry(t, "Cy reads the channel", func(n int) { mia.Say(fmt.Sprint("Channel ", n)) }, func() bool { return len(cy.texts()) > 7 })
	retry(t, "Mia reads the channel", func(n int) { cy.do("send", "--to", "guests", fmt.Sprint("Roll ", n)) }, func() bool {
		return slices.ContainsFunc(mia.Texts(), func(text meshcoretest.Text) bool { return strings.HasPrefix(text.Body, "Cy (posse): Roll") })
	})
	texts := slices.Sorted(slices.Values(cy.texts()))
	assert.Equal(t, slices.Compact(slices.Clone(texts)), texts)
	onChannel := slices.DeleteFunc(mia.Texts(), func(text meshcoretest.Text) bool { return text.Direct })
	assert.Equal(t, slices.Compact(slices.Clone(onChannel)), onChannel)
	for _, m := range []*member{ana, bo, cy} {
		assert.Equal(t, []guest{{"Mel", "meshtastic", true}, {"Mia", "meshcore", true}, {"Tom", "tak", true}}, m.guests(), m.name)
		assert.Len(t, ask[[]person](m, "who"), 6, m.name)
	}
	assert.Contains(t, cy.do("who"), "reported ")
}

func TestAReleasedNodeShowsGuestsAsGuests(t *testing.T) {
	t.Parallel()
	ana := newCrew(t, "Ana")
	bo, cy := ana.inviteOn(released(t), "Bo"), ana.invite("Cy")
	bo.start()
	ana.run("--interval", "1s", "--peer", bo.addr(), "--tak", "127.0.0.1:0")
	cy.start(bo.addr())
	ana.meets(bo, cy)
	tak := taktest.Dial(t, ana.takAddr(), "ANDROID-1", "Cy")
	tak.Position(summit.Lat, summit.Lon)
	ana.admits("Cy")
	tak.ChatAll("Not the member")
	tak.Emergency(summit.Lat, summit.Lon)

	marked := &member{name: "Cy (TAK guest)"}
	assert.Zero(t, bo.seesAt(marked, summit).FixTime)
	until(t, "Bo has the call", func() bool { return bo.sees(marked).SOS == "raised" })
	assert.Equal(t, "Ana", bo.reads("Cy (TAK guest): Not the member").From)
	assert.Equal(t, marked.name, cy.reads("Not the member").From)
	cy.do("send", "--to", "guests", "Stay there")
	assert.Equal(t, "Cy", bo.reads("To guests: Stay there").From)

	cy.do("guests", "ignore", "Cy")
	until(t, "Bo has lost the guest", func() bool { return bo.sees(marked).Name == "" })
}

func TestDoctorChecksOurSideOfEachBridge(t *testing.T) {
	t.Parallel()
	ana, mesh := newCrew(t, "Ana"), meshtastictest.NewMesh(t)
	doctor := func(flags ...string) string {
		out, _ := ana.try("", "doctor", flags...)
		return out
	}
	assert.Contains(t, doctor("--guests"), "--guests needs --radio")
	assert.Contains(t, doctor("--tak", "127.0.0.1:0"), "no phone can reach")
	assert.Contains(t, doctor("--meshtastic", mesh.Radio(ask[guestLinks](ana, "guests", "invite").Meshtastic).Listen()), "ready for Meshtastic")
	stock := mesh.Radio("").Listen()
	assert.Contains(t, doctor("--meshtastic", stock), "anyone can read its primary channel")

	ana.run("--meshtastic", stock)
	until(t, "the running node says so too", func() bool { return strings.Contains(doctor(), "anyone can read its primary channel") })
}
