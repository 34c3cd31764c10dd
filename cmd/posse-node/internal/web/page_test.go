package web

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/beacons"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

const (
	markup   = `<img src=x onerror="alert(1)"><b>Ben`
	theirPin = ".pin:not(.me, .marker)"
	camera   = `(await import("/page/map/camera.js")).camera`
)

// One browser serves every step, since starting it is most of the cost.
func TestPage(t *testing.T) {
	t.Parallel()
	tab := newBrowser(t)
	ana := newSite(t, "Ana", nil, Config{Tiles: valley(t)})
	ben := newSite(t, markup, ana, Config{})
	step := func(name string, run func(*testing.T, browser)) {
		if !t.Run(name, func(t *testing.T) { run(t, browser{t, tab.ctx}) }) {
			t.FailNow()
		}
	}
	north := func(degrees float64) beacons.Position { return beacons.Position{Lat: hut.Lat + degrees, Lon: hut.Lon} }

	step("the address carries the token once", func(t *testing.T, b browser) {
		b.do(chromedp.Navigate(ana.Base))
		b.sees("#locked", "needs the node's token")
		b.open(ben)
		b.open(ana)
		assert.Equal(t, ana.Base+"/", eval[string](b, "location.href"))
		b.do(chromedp.Navigate(ben.Base))
		b.sees("#name", markup)
		b.do(chromedp.Navigate(ana.Base))
		b.sees("#nowhere", "Nobody has a position")
	})

	step("sound needs a touch, and the page says so", func(_ *testing.T, b browser) {
		b.open(ana)
		b.sees("#muted", "sound is off")
		b.click("#muted")
		b.until(`q("#muted").hidden`)
	})

	step("a live node with an old fix looks like one", func(t *testing.T, b browser) {
		fixed := time.Now().Add(-20 * time.Minute).Truncate(time.Second)
		require.NoError(t, ana.Fix(t.Context(), hut, time.Time{}))
		require.NoError(t, ben.Fix(t.Context(), north(0.004), fixed))
		b.sees(".row.stale", "heard just now fix 20 min old")
		b.sees(".row.stale .range", " m N 0°")
		b.sees(".pin.stale", "20 min")
		for _, row := range ana.exportRows(t) {
			assert.Equal(t, row[0] == markup, row[1] == fixed.UTC().Format(time.RFC3339), row)
		}
	})

	step("tiles draw", func(_ *testing.T, b browser) {
		b.until(`String(q("#ground").getContext("2d").getImageData(400, 300, 1, 1).data) === "0,200,0,255"`)
		b.sees("#credit", "© The survey")
	})

	step("a pin moves, and leaves a trail", func(t *testing.T, b browser) {
		b.click("#zoom-out")
		b.until(`await new Promise((done) => requestAnimationFrame(() => done(true)))`)
		_, before := b.centre(theirPin)
		require.NoError(t, ben.Fix(t.Context(), north(0.003), time.Now().Add(-time.Minute)))
		require.NoError(t, ben.Fix(t.Context(), north(0.002), time.Time{}))
		eventually(t, "the pin is half way to ours", func() bool {
			_, now := b.centre(theirPin)
			_, ours := b.centre(".pin.me")
			return now > (before+ours)/2-4 && now < (before+ours)/2+4
		})
		b.until(`!q(".pin.stale")`)
		b.until(`(() => {
			const { width, height } = q("#trails"), pen = new OffscreenCanvas(width, height).getContext("2d");
			pen.drawImage(q("#trails"), 0, 0);
			return new Uint32Array(pen.getImageData(0, 0, width, height).data.buffer).some(Boolean);
		})()`)
	})

	step("the map pans and pinches", func(t *testing.T, b browser) {
		x, _ := b.centre(".pin.me")
		zoom := eval[float64](b, camera+".zoom")
		touch := func(kind input.DispatchTouchEventType, xs ...float64) {
			points := []*input.TouchPoint{}
			for i, x := range xs {
				points = append(points, &input.TouchPoint{X: x, Y: 200, ID: new(float64(i))})
			}
			_, err := chromedp.Call(b.ctx, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points})
			require.NoError(t, err)
		}
		touch("touchStart", 100)
		touch("touchMove", 200)
		b.until(`Math.abs(q(".pin.me").getBoundingClientRect().x + 22 - %f) < 2`, x+100)
		touch("touchStart", 200, 300)
		touch("touchMove", 150, 350)
		touch("touchEnd")
		b.until("Math.abs(%s.zoom - %f) < 0.01", camera, zoom+1)
	})

	step("a marker is set, moved and deleted", func(t *testing.T, b browser) {
		b.click(`nav [data-tab="markers"]`)
		b.click("#mark")
		b.write("#placer-name", "<u>Glove")
		b.sees(".pin.marker", "<u>Glove")
		b.click(".row.marker button")
		b.click(`[data-act="move"]`)
		b.until(`q("#placer-at").value`)
		b.until(`(q("#placer-at").value = "46.59N 7.96E", q("#placer").requestSubmit(), true)`)
		b.sees(".row.marker", "46.59000, 7.96000")
		eventually(t, "the crew has it", func() bool { return len(ben.node.Markers()) == 1 })
		b.click(`[data-act="remove"]`)
		b.click("#ask-yes")
		b.until(`!q(".pin.marker")`)
	})

	step("a text says who has it", func(t *testing.T, b browser) {
		cho := newSite(t, "Cho", ana, Config{})
		require.NoError(t, cho.node.Close())
		b.click(`nav [data-tab="chat"]`)
		b.write("#text", "<script>hello</script>")
		b.sees(".message", "Held by 1 of 2")
		b.sees(".message", "Missing: Cho")
		b.until(`(q("#to").value = "Cho") && !q("#text").value`)
		b.write("#text", "only for you")
		b.sees(".message:last-child", "Waiting for Cho")
		b.until(`!q(".delivered")`)

		cho.start(t, ana, Config{})
		b.sees(".message", "Delivered to everyone")
		b.sees(".message", "Delivered to Cho")
	})

	step("markup stays text", func(t *testing.T, b browser) {
		b.sees(".pin", markup)
		b.sees(".message", "<script>hello</script>")
		assert.Zero(t, eval[int](b, `document.body.querySelectorAll("img, script, u").length`))
	})

	step("an SOS sounds until it is answered", func(t *testing.T, b browser) {
		b.until(`["start", "stop"].map((verb, i) => {
			const real = OscillatorNode.prototype[verb];
			OscillatorNode.prototype[verb] = function () { window.sounding = i === 0; real.call(this); };
		})`)
		dev, err := ben.AddPhone(t.Context(), "Dev")
		require.NoError(t, err)
		require.Equal(t, http.StatusOK, fetch(t, "POST", dev.Traccar+"?alarm=sos", nil).code)
		b.sees(".alarm.raised", "SOS from Dev")
		b.sees(".alarm.raised", "no fix")
		b.until("window.sounding")
		b.click(`[data-act="answer"]`)
		b.sees(".alarm:not(.raised)", "answered by Ana")
		b.until("!window.sounding")
		eventually(t, "the caller's node knows", func() bool { return *ben.person(t, "Dev").SOS == api.Answered })
		require.NoError(t, ben.CancelSOS(t.Context(), "Dev"))
		b.until(`!q(".alarm")`)
	})

	step("an SOS is raised by holding", func(t *testing.T, b browser) {
		x, y := b.centre("#sos")
		b.until(`["pointerdown", "pointerup"].map((type) => q("#sos").dispatchEvent(new PointerEvent(type)))`)
		b.sees("#toast", "Keep holding")
		assert.Nil(t, ana.person(t, "Ana").SOS)

		b.do(chromedp.MouseEvent(chromedp.MousePressed, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
		b.sees(".alarm.raised", "Your SOS: no answer yet")
		b.do(chromedp.MouseEvent(chromedp.MouseReleased, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1)))
		eventually(t, "the crew knows", func() bool { return ben.person(t, "Ana").SOS != nil })
		require.NoError(t, ben.AnswerSOS(t.Context(), "Ana"))
		b.sees(".alarm", "answered by "+markup)
		b.click(`[data-act="cancel"]`)
		b.click("#ask-yes")
		b.until(`!q(".alarm")`)
	})

	step("the keyboard works the map, and gets its place back", func(t *testing.T, b browser) {
		b.click("#fit")
		zoom := eval[float64](b, camera+".zoom")
		b.until(`q("#surface").focus() ?? true`)
		b.do(chromedp.KeyEvent("-"))
		b.until("%s.zoom < %f - 0.9", camera, zoom)
		b.do(chromedp.KeyEvent("F"))
		b.until("%s.zoom > %f - 0.1", camera, zoom)
		b.click(`nav [data-tab="markers"]`)
		b.click("#mark")
		b.do(chromedp.KeyEvent("\x1b"))
		b.until(`q("#placer").hidden`)
		assert.Equal(t, "mark", eval[string](b, "document.activeElement.id"))
	})

	step("a track is imported and exported", func(t *testing.T, b browser) {
		b.click(`nav [data-tab="node"]`)
		b.until(`(() => {
			const chosen = new DataTransfer();
			chosen.items.add(new File(['<gpx><wpt lat="46.5" lon="7.9"/></gpx>'], "Team & co.gpx"));
			q("#import-file").files = chosen.files;
			return q("#import-file").dispatchEvent(new Event("change"));
		})()`)
		b.click("#ask-yes")
		b.sees("#toast", "Team & co: 1 points, 1 of them new")

		b.until(`URL.createObjectURL = (file) => (window.saved = file, "")`)
		b.until(`HTMLAnchorElement.prototype.click = () => {}`)
		b.click(`[data-export="csv"]`)
		b.until("window.saved")
		assert.Contains(t, eval[string](b, "window.saved.text()"), "Team & co,,46.5,7.9")
	})

	step("earlier messages are shown, and never with a hole", func(t *testing.T, b browser) {
		b.click(`nav [data-tab="chat"]`)
		for range 2 {
			_, err := ana.Send(t.Context(), "", slices.Repeat([]string{"again"}, latestMessages+1)...)
			require.NoError(t, err)
			all, err := ana.Messages(t.Context())
			require.NoError(t, err)
			b.sees("#earlier", "")
			b.until(`q("#earlier").click() ?? true`)
			b.until(`q("#messages").children.length === %d && q("#earlier").hidden`, len(all))
		}
	})

	step("it reconnects", func(t *testing.T, b browser) {
		ana.server.CloseClientConnections()
		_, err := ben.Send(t.Context(), "", "still there?")
		require.NoError(t, err)
		b.sees(".message", "still there?")
		b.until(`q("#lost").hidden`)
	})

	step("it says when it has lost the node, and ages run on", func(t *testing.T, b browser) {
		b.click(`nav [data-tab="crew"]`)
		require.NoError(t, ana.server.Config.Close())
		b.sees("#lost", "Lost the node")
		b.until(`((now) => Date.now = () => now() + 11 * 60_000)(Date.now)`)
		b.sees(".row.silent", "heard 11 min ago")
	})
}
