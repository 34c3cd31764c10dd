package web

import (
	"fmt"
	"math"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/internal/air"
	"github.com/posse-mesh/posse/node"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// radioPair starts two members of a crew that have only the air between them.
func radioPair(t *testing.T, first, second string) (a, b *site) {
	t.Helper()
	sky := air.New(air.Config{RangeM: 1000})
	t.Cleanup(func() { sky.Close() })
	start := func(name, code string) *site {
		radio, err := sky.AddRadio(name, air.Place{})
		require.NoError(t, err)
		lora := meshcore.Settings{FrequencyHz: 915_000_000, BandwidthHz: 500_000, SF: 7, CR: 5}
		s := &site{dir: t.TempDir(), radio: node.Radio{Where: radio.Addr(), Duty: 1, LoRa: lora}}
		require.NoError(t, node.Init(s.dir, name, code))
		s.start(t, nil, Config{})
		return s
	}
	a = start(first, "")
	invite, err := node.ReadInvite(a.dir)
	require.NoError(t, err)
	code, err := invite.Code()
	require.NoError(t, err)
	return a, start(second, code)
}

// phonePage adds a phone, and returns the address of its page.
func (s *site) phonePage(t testing.TB, name string) string {
	t.Helper()
	added, err := s.AddPhone(t.Context(), name)
	require.NoError(t, err)
	return added.Page
}

// through returns the address of a page by way of a front's base.
func through(t testing.TB, base, page string) string {
	t.Helper()
	address, err := url.Parse(page)
	require.NoError(t, err)
	return base + address.RequestURI()
}

// places waits until a site has someone at a place.
func (s *site) places(t testing.TB, name string, at beacons.Position) api.Person {
	t.Helper()
	eventually(t, fmt.Sprint(name, " is at ", at), func() bool {
		p := s.person(t, name)
		return p.Lat != nil && math.Hypot(*p.Lat-at.Lat, *p.Lon-at.Lon) < 5e-5
	})
	return s.person(t, name)
}

func (b browser) permit(permission string, setting cdpbrowser.PermissionSetting) {
	b.t.Helper()
	_, err := chromedp.CallBrowser(b.ctx, cdpbrowser.SetPermission, cdpbrowser.SetPermissionParams{
		Permission: &cdpbrowser.PermissionDescriptor{Name: permission}, Setting: setting, BrowserContextID: chromedp.FromContext(b.ctx).BrowserContextID,
	})
	require.NoError(b.t, err)
}

func (b browser) standAt(p beacons.Position) {
	b.t.Helper()
	call(b, emulation.SetGeolocationOverride, emulation.SetGeolocationOverrideParams{Latitude: &p.Lat, Longitude: &p.Lon, Accuracy: new(8.0), Altitude: new(2000.0)})
}

// skip puts the page's clock forward.
func (b browser) skip(d time.Duration) {
	b.t.Helper()
	b.run(`const now = Date.now; Date.now = () => now() + %d`, d.Milliseconds())
}

// setHidden makes the page believe that it is hidden, or shown.
func (b browser) setHidden(hidden bool) {
	b.t.Helper()
	b.run(`Object.defineProperty(document, "hidden", { value: %t, configurable: true }); document.dispatchEvent(new Event("visibilitychange"))`, hidden)
}

// newPhone opens a page in a phone that stands at a place, and puts away the first notice.
func (c chromium) newPhone(t testing.TB, page string, at beacons.Position) browser {
	t.Helper()
	b := c.newBrowser(t, phoneScreen)
	b.permit("geolocation", cdpbrowser.PermissionSettingGranted)
	b.standAt(at)
	b.visit(page)
	b.inSight("#paused", "only while this page is on screen")
	b.click("#paused-seen")
	return b
}

// offers returns the words on the visible buttons within some elements.
func (b browser) offers(selector string) []string {
	b.t.Helper()
	b.sees(selector, "")
	return eval[[]string](b, `all(%q).filter((e) => e.checkVisibility()).map((e) => e.textContent)`, ":is("+selector+") button")
}

// suitsGloves checks the size of every visible control, and that the SOS button is in sight.
func (b browser) suitsGloves() {
	b.t.Helper()
	b.inSight("#sos", "SOS")
	assert.Empty(b.t, eval[[]string](b, `all("button:not(.pin), select, textarea, input:not([type=checkbox]), label:has([type=checkbox])")
		.filter((e) => e.checkVisibility() && Math.min(e.offsetWidth, e.offsetHeight) < 48).map((e) => e.outerHTML)`))
}

func TestPageMakesPeopleOfPhonesOnOneNodeAndAcrossARadioLink(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	ana, ben := radioPair(t, "Ana", "Ben")
	cho := program.newPhone(t, ana.phonePage(t, "Cho"), hut)
	dev := program.newPhone(t, ana.phonePage(t, "Dev"), fromHut(0, 300))
	eli := program.newPhone(t, ben.phonePage(t, "Eli"), fromHut(1500, 0))
	cho.sees("h1", "Cho via Ana")

	far := ben.places(t, "Cho", hut)
	assert.Equal(t, new("radio"), far.Via)
	assert.Nil(t, far.AltitudeM)
	cho.sees("#people .row", "300 m N 0°")
	cho.sees("#people .row", "1.5 km E 90°")
	eli.sees("#people .row", "1.5 km W 270°")

	cho.writeTo("Eli")
	assert.ElementsMatch(t, []string{"the whole crew", "Ana", "Ben", "Dev", "Eli"}, eval[[]string](cho, `all("#to option").map((e) => e.text)`))
	cho.write("#text", "only for Eli")
	cho.sees(".message", "Not yet shown on the phone")
	eli.unread(1)
	eli.setHidden(true)
	eli.openTab("chat")
	eli.sees(".message", "only for Eli")
	eli.unread(1)
	assert.Empty(t, eval[[]string](eli, `Object.keys(localStorage).filter((key) => key.startsWith("shown"))`))
	eli.setHidden(false)
	cho.sees(".message", "Shown to Eli")
	eli.click(`[data-act="reply"]`)
	eli.write("#text", "only for Cho")
	cho.sees(".message:not(.ours)", "only for Cho")

	dev.writeTo("Cho")
	dev.write("#text", "next door")
	dev.sees(".message", "Shown to Cho")
	eli.choose("#to", "")
	eli.write("#text", "hello all")
	dev.sees(".message:last-child .from", "Eli")
	assert.Equal(t, []string{"next door", "hello all"}, eval[[]string](dev, `all('.message [data-slot="text"]').map((e) => e.textContent)`))

	cho.holdSOS()
	dev.sees(".alarm.raised", "SOS from Cho")
	assert.Equal(t, []string{"Answer", "Show"}, dev.offers(".alarm"))
	eli.click(`[data-act="answer"]`)
	cho.sees(".alarm", "Your SOS: answered by Eli")
	cho.click(`[data-act="cancel"]`)
	cho.click("#ask-yes")
	eli.sees("#ended", "SOS ended: Cho")
}

func TestPageLetsAPhoneSearchItsAreaInGloves(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	b := program.newPhone(t, ana.phonePage(t, "Cho"), hut)
	require.NoError(t, ana.Mark(t.Context(), "Hut", fromHut(0, -200)))
	ana.addArea(t, "Woods", []beacons.Position{fromHut(-400, 0), fromHut(-300, 0), fromHut(-300, 100)}, "Ana")
	ana.addArea(t, "Meadow", []beacons.Position{fromHut(100, -50), fromHut(300, -50), fromHut(300, 400), fromHut(100, 400)}, "Cho")

	b.inSight("#assigned", "Ana assigned “Meadow” to you.")
	b.suitsGloves()
	b.click("#assigned-show")
	b.click("#assigned-seen")
	b.sees("#our-shapes .way", "Nearest edge: 100 m E 90°")
	assert.Equal(t, []string{"Planned", "Searching", "Done", "Print sheet"}, b.offers(".selected .more"))
	b.suitsGloves()
	b.clickOn("#our-shapes .steps button", "Searching")
	b.sees("#our-shapes .range", "searching")
	b.clickOn("#shapes .row > button", "Woods")
	assert.Equal(t, []string{"Print sheet"}, b.offers(".selected .more"))
	b.clickOn("#markers .row > button", "200 m S 180°")
	assert.Empty(t, b.offers(".selected .more"))
	assert.Equal(t, []string{"New marker"}, b.offers("#plan-tools"))

	b.standAt(fromHut(150, 0))
	b.skip(5 * time.Second)
	b.sees("#our-shapes .way", "You are inside")
	b.click("#mark")
	b.suitsGloves()
	b.choose("#placer-kind", "clue")
	b.write("#placer-name", "Glove")
	b.clickOn("#markers .row > button", "set by Cho")
	b.sees(".marker.selected .range", "here")
	assert.Equal(t, []string{"Edit…", "Move", "Delete"}, b.offers(".selected .more"))

	require.NoError(t, ana.RaiseSOS(t.Context(), "", ""))
	b.sees(".alarm", "SOS from Ana")
	tabs := eval[[]string](b, `all("nav button").filter((e) => e.checkVisibility()).map((e) => e.dataset.tab)`)
	assert.Equal(t, []string{"map", "crew", "chat", "markers", "node"}, tabs)
	for _, tab := range tabs {
		b.openTab(tab)
		b.suitsGloves()
	}
	assert.Equal(t, []string{"Keep the screen on"}, b.offers(`section[data-tab="node"]`))
}

func TestPageQueuesAPhonesFixesUntilItIsBackOrRemoved(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
	f := newFront(t, ana)
	b := program.newPhone(t, through(t, f.URL, ana.phonePage(t, "Cho")), hut)
	ana.places(t, "Cho", hut)
	b.sees("#summary", "Reporting")

	f.meddle("POST /fix", unheard)
	f.meddle("GET /events", unheard)
	f.CloseClientConnections()
	b.sees("#lost", "Lost the node")
	for i, waiting := range []string{"1 fix is waiting", "2 fixes are waiting"} {
		nextSecond(t)
		b.standAt(fromHut(0, 100*float64(i+1)))
		b.skip(5 * time.Second)
		b.inSight("#unreported", "The node is out of reach. "+waiting)
	}
	b.sees("#people .row", "200 m S 180°")

	// After the reload the browser has no fix, so the node can get only what was kept.
	call(b, emulation.SetGeolocationOverride, emulation.SetGeolocationOverrideParams{})
	f.meddle("GET /events", nil)
	b.reload()
	b.sees("#unreported", "2 fixes are waiting")
	var mu sync.Mutex
	var latest []float64 // the node's latitude for the phone, after each fix
	f.meddle("POST /fix", func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		mu.Lock()
		defer mu.Unlock()
		site.ServeHTTP(w, r)
		people := ana.node.Who()
		latest = append(latest, people[slices.IndexFunc(people, func(p node.Person) bool { return p.Name == "Cho" })].Fix.Lat)
	})
	b.inSight("#unreported", "There is no fix")
	b.until(`!Object.values(localStorage).join().includes("lat")`) // The notice may change as soon as the first is taken.
	mu.Lock()
	assert.InDeltaSlice(t, []float64{fromHut(0, 200).Lat, fromHut(0, 200).Lat}, latest, 1e-5)
	assert.Len(t, latest, 2)
	mu.Unlock()

	f.meddle("POST /fix", unheard)
	b.standAt(hut)
	b.skip(5 * time.Second)
	b.sees("#unreported", "1 fix is waiting")
	b.run(`Object.assign(navigator.geolocation, { watchPosition: () => (window.stopped = false, 1), clearWatch: () => (window.stopped = true) })`)
	require.NoError(t, ana.RemovePhone(t.Context(), "Cho"))
	b.inSight("#locked h2", "This phone has been removed")
	b.until(`window.stopped && !Object.values(localStorage).join().includes("lat")`)
}

func TestPageSaysWhyAPhoneIsNotReporting(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	page := ana.phonePage(t, "Cho")
	b := program.newBrowser(t, phoneScreen)
	b.visit(strings.Replace(through(t, newFront(t, ana).URL, page), "127.0.0.1", lanHost, 1))
	b.inSight("#unreported", "plain HTTP")

	b.permit("geolocation", cdpbrowser.PermissionSettingDenied)
	b.visit(page)
	b.inSight("#unreported", "Location is refused")
	b.permit("geolocation", cdpbrowser.PermissionSettingGranted)
	b.standAt(hut)
	b.click("#locate")
	ana.places(t, "Cho", hut)

	b.run(`window.locks = 0; navigator.wakeLock.request = async () => (locks++, { release: () => locks-- })`)
	b.click("#paused-awake")
	b.until("locks === 1")
	b.setHidden(true)
	b.until("locks === 0")
	b.skip(3 * time.Minute)
	b.setHidden(false)
	b.standAt(north(0.001))
	b.inSight("#paused", "not reported for 3 min")
	b.until("locks === 1")
	b.openTab("node")
	b.click("#awake")
	b.until("locks === 0")
}

func TestPageKeepsTheTokensOfOneBrowserApart(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	owner := program.newBrowser(t, laptop)
	owner.visit(PageURL(ana.server.Listener.Addr(), ana.Token))
	owner.openTab("chat")
	owner.enter("#text", "a draft")
	phone := owner.newTab()
	phone.visit(ana.phonePage(t, "Cho"))
	phone.writeTo("Ana")
	assert.Empty(t, phone.value("#text"))
	phone.write("#text", "hello Ana")
	phone.sees(".message.ours", "Delivered to Ana")
	owner.sees(".message:not(.ours)", "hello Ana")

	owner.reload()
	owner.sees("#name", "Ana")
	assert.Equal(t, "a draft", owner.value("#text"))
	fresh := owner.newTab()
	fresh.visit(ana.Base)
	fresh.sees("#name", "Cho")
}

func TestPageLetsAWatcherOnlyLook(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
	require.NoError(t, ana.Mark(t.Context(), "Hut", north(0.001)))
	ana.addArea(t, "Meadow", []beacons.Position{fromHut(100, 0), fromHut(200, 0), fromHut(200, 100)}, "Ana")
	ana.report(t, "Cho", "alarm=sos&lat=46.58&lon=7.96")
	ana.send(t, "Cho", "between us")
	ana.send(t, "", "lunch is up")
	wall, err := ana.AddWatcher(t.Context(), "Wall")
	require.NoError(t, err)
	b := program.newBrowser(t, laptop)
	b.visit(wall.Page)
	b.sees("h1", "Wall read-only")
	b.inSight(".alarm.raised", "SOS from Cho")

	b.clickOn("#people .row > button", "Ana")
	assert.Equal(t, []string{"Ana", "Cho"}, eval[[]string](b, `all("#people bdi").map((e) => e.textContent).sort()`))
	assert.Empty(t, eval[string](b, `all("#people .range, .pin.me").map((e) => e.textContent).join("")`))
	assert.Equal(t, []string{"Show", "Quiet"}, b.offers("#notices, #people .more"))
	b.openTab("chat")
	b.sees(".message", "lunch is up")
	assert.Equal(t, 1, eval[int](b, `all(".message").length`))
	assert.False(t, eval[bool](b, `all("#sos, #compose, #new-team, nav [data-tab=manage]").some((e) => e.checkVisibility())`))
	b.openTab("markers")
	b.clickOn("#shapes .row > button", "Meadow")
	assert.Equal(t, []string{"Log", "Print sheet"}, b.offers("#plan-tools, .selected .more"))
	b.click("#open-record")
	b.sees("#entries li", "lunch is up")

	require.NoError(t, ana.RemovePhone(t.Context(), "Wall"))
	b.inSight("#locked h2", "This link has been removed")
}

func TestPagePlotsAVoiceTeam(t *testing.T) {
	program := newChromium(t)
	t.Parallel()
	ana := newSite(t, "Ana", nil, Config{})
	require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
	b := program.newBrowser(t, phoneScreen)
	b.open(ana)
	b.click("#new-team")
	b.enter("#placer-name", "Team 4")
	b.write("#placer-at", "46.586, 7.961")
	b.sees(".pin.voice", "Team 4 by voice, via Ana")
	b.clickOn("#people .row > button", "Team 4 by voice, via Ana")
	assert.Equal(t, []string{"Set position", "Remove…"}, b.offers(".selected .more"))

	nextSecond(t)
	b.click(`.selected [data-act="place"]`)
	b.look(north(0.003), 16)
	b.click("#placer .primary")
	ana.places(t, "Team 4", north(0.003))
	ana.places(t, "Ana", hut)

	b.openTab("chat")
	assert.Equal(t, 1, eval[int](b, `q("#to").length`))
	b.openTab("crew")
	b.click(`.selected [data-act="remove"]`)
	b.click("#ask-yes")
	b.until(`!q(".voice")`)
}
