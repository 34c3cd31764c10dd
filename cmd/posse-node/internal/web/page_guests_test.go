package web

import (
	"context"
	"errors"
	"image/color"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/node"
)

// handBridge is a bridge to Meshtastic whose guests are played by the test.
type handBridge struct {
	bridge.Host
	running chan struct{}
	sent    chan bridge.Message // A Send waits until the test takes it.
	status  atomic.Pointer[bridge.Status]
}

func (*handBridge) Medium() bridge.Medium   { return bridge.Medium{Network: bridge.Meshtastic} }
func (h *handBridge) Status() bridge.Status { return *h.status.Load() }

func (h *handBridge) Run(ctx context.Context, host bridge.Host) {
	h.Host = host
	close(h.running)
	<-ctx.Done()
}

func (h *handBridge) Send(ctx context.Context, m bridge.Message) error {
	select {
	case h.sent <- m:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// passOn lets the next message go, and returns it.
func (h *handBridge) passOn(t testing.TB) (m bridge.Message) {
	t.Helper()
	eventually(t, "the bridge has a message", func() bool {
		select {
		case m = <-h.sent:
			return true
		default:
			return false
		}
	})
	return m
}

const guestChannel = "https://meshtastic.org/e/#CjYSIAECAwQFBgcICQoLDA0ODxAREhMUFRYXGBkaGxwdHh8gGgZndWVzdHMoATABOgIIIBIMCAE4A0ADSAFQG2gB"

// bridgingSite starts Ana at the hut, with a bridge.
func bridgingSite(t testing.TB) (*site, *handBridge) {
	t.Helper()
	h := &handBridge{running: make(chan struct{}), sent: make(chan bridge.Message)}
	h.status.Store(&bridge.Status{})
	ana := &site{dir: t.TempDir(), bridges: []bridge.Bridge{h}}
	require.NoError(t, node.Init(ana.dir, "Ana", ""))
	ana.start(t, nil, Config{GuestLinks: func() api.GuestLinks { return api.GuestLinks{MeshtasticChannel: guestChannel} }})
	<-h.running
	require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
	return ana, h
}

func TestPageMarksGuestsWhateverTheyCallThemselves(t *testing.T) {
	const markup = `<img src=x onerror="alert(1)">`
	program := newChromium(t)
	t.Parallel()
	ana, h := bridgingSite(t)
	impostor, coarse := bridge.Guest{ID: "!1", Name: "Ana"}, bridge.Guest{ID: "!2", Name: markup}
	h.Hear(bridge.Event{From: impostor, OnChannel: true, Fix: &beacons.Fix{Position: fromHut(0, 300)}})
	h.Hear(bridge.Event{From: coarse, OnChannel: true, Fix: &beacons.Fix{Position: fromHut(9000, 0), Time: time.Now(), Detail: beacons.Detail{AccuracyM: new(23_000.0)}}})
	h.Hear(bridge.Event{From: impostor, OnChannel: true, Key: "1", Text: "<u>turn back</u>"})
	b := program.newBrowser(t, laptop)
	f := b.open(ana)

	b.sees(".pin.guest", "Ana Meshtastic guest")
	b.sees("#people .row.guest:not(.stale, .tracker)", "Ana Meshtastic guest")
	b.sees("#people .row.guest", "300 m N 0°")
	b.sees("#people .row.guest", "up to 32.0 km")
	b.sees("#people .row.guest", markup+" Meshtastic guest")
	assert.Greater(t, eval[float64](b, "%s.zoom", camera), 15.0, "the coarse position is left out of the fit")
	assert.True(t, eval[bool](b, `q("#holder").hidden`))
	b.clickOn("#people .row > button", "300 m")
	b.sees(".row.selected", "The name is unverified: anyone could claim it. Heard through Ana.")
	b.sees(`.row.selected [data-slot="fix"]`, "reported ")

	b.openTab("chat")
	b.sees(".message .from", "Ana Meshtastic guest")
	b.sees(".message", "<u>turn back</u>")
	assert.Zero(t, eval[int](b, `all("body :is(img, u)").length`))

	h.Hear(bridge.Event{From: coarse, OnChannel: true, Call: bridge.Raise})
	b.inSight(".alarm.raised h2", "SOS from "+markup+" (Meshtastic guest)")
	b.click(`.alarm [data-act="answer"]`)
	b.sees(".alarm h2", "answered by Ana")
	b.click(`.alarm [data-act="cancel"]`)
	b.click("#ask-yes")
	b.sees("#ended", markup+" (Meshtastic guest)")

	b.openTab("crew")
	f.stop()
	b.sees("#lost", "Lost the node")
	b.skip(11 * time.Minute)
	b.sees("#people .row.stale:not(.silent)", "reported 11 min ago")
}

func TestPageWritesToAllGuestsAndToOne(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	ana, h := bridgingSite(t)
	ann := bridge.Guest{ID: "!1", Name: "Ann"}
	h.Hear(bridge.Event{From: ann, OnChannel: true, Key: "1", Text: "where to?"})
	cho := program.newPhone(t, ana.phonePage(t, "Cho"), hut)
	cho.sees("#people .row", "Ann Meshtastic guest")
	assert.NotContains(t, strings.Join(cho.offers("aside"), "|"), "Guests")

	cho.openTab("chat")
	cho.sees("#readers", "Guests do not read this.")
	assert.Equal(t, []string{"the whole crew", "Ana", "All guests", "Ann (Meshtastic guest)"}, eval[[]string](cho, `all("#to option").map((e) => e.text)`))
	cho.clickOn(".message button", "Reply")
	cho.sees("#readers", "Not private")
	cho.write("#text", "to the hut")
	cho.sees(".message.ours", "Not yet passed on to Ann (Meshtastic guest)")
	m := h.passOn(t)
	assert.Equal(t, []any{ann, "Cho", "to the hut"}, []any{m.To, m.From, m.Text})
	cho.sees(".message.ours", "Passed on to Ann (Meshtastic guest)")

	ana.send(t, node.AllGuests, "stay on the path")
	assert.Equal(t, "stay on the path", h.passOn(t).Text)
	cho.sees(".message:not(.ours)", "to all guests and the crew")
	assert.Equal(t, []string{"Reply"}, cho.offers("#messages"), "a text to all guests is no private one")
	cho.choose("#to", node.AllGuests)
	cho.sees("#readers", "The whole crew reads it too.")
	cho.write("#text", "lunch is up")
	m = h.passOn(t)
	assert.Equal(t, []any{bridge.Guest{}, "Cho", "lunch is up"}, []any{m.To, m.From, m.Text})

	wall, err := ana.AddWatcher(t.Context(), "Wall")
	require.NoError(t, err)
	b := program.newBrowser(t, laptop)
	b.visit(wall.Page)
	b.sees("#people .row", "Ann Meshtastic guest")
	assert.NotContains(t, strings.Join(b.offers("aside"), "|"), "Guests")
	b.openTab("chat")
	b.sees(".message", "where to?")
	assert.Empty(t, b.offers("#messages"))
}

func TestPageAdmitsIgnoresAndInvitesGuests(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	ana, h := bridgingSite(t)
	first, second := bridge.Guest{ID: "!aaaa", Name: "Bo"}, bridge.Guest{ID: "!bbbb", Name: "Bo"}
	h.Hear(bridge.Event{From: first})
	h.Hear(bridge.Event{From: second})
	h.status.Store(&bridge.Status{Err: errors.New("the radio is unplugged")})
	b := program.newBrowser(t, phoneScreen)
	f := b.open(ana)
	var invites atomic.Int32
	f.meddle("GET /guests/invite", func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		invites.Add(1)
		site.ServeHTTP(w, r)
	})
	b.sees("#open-guests", "2 waiting")
	b.openTab("node")
	b.sees("#links .card", "the radio is unplugged")

	h.Hear(bridge.Event{From: second, Call: bridge.Raise})
	b.inSight("#calling", "Call for help from Bo (Meshtastic guest).")
	assert.True(t, eval[bool](b, `q("#warnings").hidden`), "it is said once")
	b.click("#calling-show")
	b.sees("#bridges .card", "the radio is unplugged")
	b.inSight("#guests .calling:first-child", "!bbbb")
	b.suitsGloves()
	b.click(`#guests .calling [data-act="admit"]`)
	b.inSight(".alarm.raised", "SOS from Bo (Meshtastic guest)")
	b.until(`q("#calling").hidden`)

	b.sees("#guests .waiting:first-child", "!aaaa")
	b.click(`#guests .waiting [data-act="ignore"]`)
	b.sees("#guests .ignored", "!aaaa")
	b.click(`#guests [data-act="ignore"]`)
	b.sees("#ask", "They leave the crew's map")
	b.click("#ask-yes")
	b.until(`all("#guests .ignored").length === 2 && !q(".alarm")`)

	assert.Zero(t, invites.Load())
	b.click("#theme")
	b.click("#open-invite")
	b.sees("#apps code", guestChannel)
	b.run(`q("#toast").hidden = true; %s.scrollIntoView({ block: "center" })`, having(".qr", ""))
	assert.Equal(t, step("", guestChannel).QR, b.readQR(len(step("", guestChannel).QR)))
	b.clickOn("#apps summary", "TAK")
	b.sees("#apps .fault", "does not bridge to TAK")
	b.click("#invite-back")
	assert.NotContains(t, eval[string](b, "document.body.textContent"), guestChannel)
}

// readQR returns the modules of the code on the screen, having checked that its margin is white.
func (b browser) readQR(size int) (rows []string) {
	b.t.Helper()
	const margin = 4
	at, picture := b.box(".qr", ""), b.screenshot()
	module := at.Width / float64(size+2*margin)
	for y := range size + 2*margin {
		row := ""
		for x := range size + 2*margin {
			pixel := picture.At(int(at.X+(float64(x)+0.5)*module), int(at.Y+(float64(y)+0.5)*module))
			row += map[color.Color]string{color.Gray{}: "1", color.Gray{Y: 255}: "0"}[color.GrayModel.Convert(pixel)]
		}
		require.Len(b.t, row, size+2*margin, "a module is neither black nor white")
		if y < margin || y >= size+margin {
			require.NotContains(b.t, row, "1")
			continue
		}
		require.NotContains(b.t, row[:margin]+row[size+margin:], "1")
		rows = append(rows, row[margin:size+margin])
	}
	return rows
}
