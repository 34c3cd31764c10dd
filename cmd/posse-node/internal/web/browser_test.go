package web

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/network"
	cdppage "github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"
)

// TestMain runs at least four tests at once, unless -parallel says otherwise. Each spends much of its time waiting for the next event.
func TestMain(m *testing.M) {
	if err := flag.Set("test.parallel", strconv.Itoa(max(4, runtime.GOMAXPROCS(0)))); err != nil {
		panic(err)
	}
	m.Run()
}

// chromium is a headless Chromium. The tests that are running share one, since
// starting it is most of their cost.
type chromium struct {
	ctx   context.Context
	stop  func()
	users int
}

var (
	sharing sync.Mutex
	shared  chromium
)

func newChromium(t testing.TB) chromium {
	t.Helper()
	sharing.Lock()
	defer sharing.Unlock()
	if shared.users == 0 {
		shared = startChromium(t)
	}
	shared.users++
	t.Cleanup(func() {
		sharing.Lock()
		defer sharing.Unlock()
		if shared.users--; shared.users == 0 {
			shared.stop()
		}
	})
	return shared
}

func startChromium(t testing.TB) chromium {
	t.Helper()
	// The headless shell is Chromium without windows and toolbars, and takes less than half the time.
	var program string
	for _, name := range []string{"chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"} {
		if path, err := exec.LookPath(name); err == nil && program == "" {
			program = path
		}
	}
	if program == "" {
		t.Skip("there is no chromium on PATH")
	}
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(program),
		chromedp.NoFirstRun,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true),
		chromedp.Flag("force-prefers-reduced-motion", true),
		chromedp.Flag("disable-quic", true),
		chromedp.Flag("no-proxy-server", true),
		chromedp.Flag("host-resolver-rules", "MAP "+lanHost+" 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
		chromedp.Flag("autoplay-policy", "document-user-activation-required"),
	)...)
	ctx, closeTab := chromedp.NewContext(ctx)
	if err := chromedp.Do(ctx); err != nil {
		stop()
		t.Fatal(err)
	}
	return chromium{ctx: ctx, stop: func() { closeTab(); stop() }}
}

type screen struct {
	name          string
	width, height int64
	touch         bool
}

var (
	phoneScreen = screen{"phone", 360, 640, true}
	laptop      = screen{"laptop", 1280, 760, false}
)

// onEachScreen runs a test in a new browser on a phone, and in one on a laptop.
func onEachScreen(t *testing.T, run func(*testing.T, browser)) {
	program := newChromium(t)
	t.Parallel()
	for _, s := range []screen{phoneScreen, laptop} {
		t.Run(s.name, func(t *testing.T) { run(t, program.newBrowser(t, s)) })
	}
}

// browser is a tab.
type browser struct {
	screen
	t   testing.TB
	ctx context.Context
}

// newBrowser shares no storage and no connections with any other.
func (c chromium) newBrowser(t testing.TB, s screen) browser {
	t.Helper()
	return browser{s, t, c.ctx}.newTab(chromedp.WithNewBrowserContext())
}

// newTab fails the test if a script throws or breaks the page's security policy.
func (b browser) newTab(options ...chromedp.ContextOption) browser {
	b.t.Helper()
	ctx, closeTab := chromedp.NewContext(b.ctx, options...)
	console, faults := chromedp.Console(ctx), make(chan []string)
	go func() {
		var all []string
		for m, err := range console {
			if err != nil {
				break
			}
			if m.Type == chromedp.ConsoleException || strings.Contains(m.Text, "Content Security Policy") {
				all = append(all, fmt.Sprintf("%s:%d: %s", m.URL, m.Line+1, m.Text))
			}
		}
		faults <- all
	}()
	b.t.Cleanup(func() {
		closeTab()
		require.Empty(b.t, <-faults)
	})
	b.ctx = ctx
	// chromedp asks to be told of every request, element and style sheet, which costs more than the page does.
	call(b, network.Disable, cdp.Empty{})
	call(b, css.Disable, cdp.Empty{})
	call(b, dom.Disable, cdp.Empty{})
	if b.touch {
		b.do(chromedp.EmulateViewport(b.width, b.height, chromedp.EmulateMobile, chromedp.EmulateTouch))
	} else {
		b.do(chromedp.EmulateViewport(b.width, b.height))
	}
	return b
}

func (b browser) do(steps ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, time.Minute)
	defer cancel()
	require.NoError(b.t, chromedp.Do(ctx, steps...))
}

// visit opens the page at an address, and waits until it has heard from the node.
// A first touch takes away the notice about sound, which would move the page later.
func (b browser) visit(url string) {
	b.t.Helper()
	b.do(chromedp.Navigate(url))
	b.until(`q("#name").textContent`)
	b.press(4, 4)
	b.until(`q("#muted").hidden`)
}

func (b browser) reload() {
	b.t.Helper()
	b.visit(eval[string](b, "location.href"))
}

// eval awaits an expression, in which q finds an element and all finds every one.
func eval[T any](b browser, expression string, args ...any) T {
	b.t.Helper()
	expression = fmt.Sprintf(expression, args...)
	result, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](
		"(async (q, all) => "+expression+")((s) => document.querySelector(s), (s) => [...document.querySelectorAll(s)])",
		chromedp.EvalAwaitPromise))
	require.NoError(b.t, err, expression)
	return result
}

// run runs statements in the page.
func (b browser) run(statements string, args ...any) {
	b.t.Helper()
	eval[bool](b, "{ %s; return true }", fmt.Sprintf(statements, args...))
}

// until waits for a condition. The page tries it for a second at a time, which costs far less than asking for each try.
func (b browser) until(condition string, args ...any) {
	b.t.Helper()
	condition = fmt.Sprintf(condition, args...)
	eventually(b.t, condition, func() bool {
		return eval[bool](b, `{
			for (let tries = 0; tries < 50; tries++) {
				if (%s) return true;
				await new Promise((resolve) => setTimeout(resolve, 20));
			}
			return false;
		}`, condition)
	})
}

// settle waits until the page has drawn what it was last asked to.
func (b browser) settle() {
	b.t.Helper()
	b.run(`for (const _ of [1, 2]) await new Promise(requestAnimationFrame)`)
}

// having is an expression for the first visible element that has some text, direction marks apart.
func having(selector, text string) string {
	return fmt.Sprintf(`all(%q).find((e) => e.checkVisibility() && e.textContent.replace(/[\u2068\u2069]/g, "").includes(%q))`, selector, text)
}

// sees waits for a visible element that has some text.
func (b browser) sees(selector, text string) {
	b.t.Helper()
	b.until("%s", having(selector, text))
}

// inSight waits until such an element is on the screen, with nothing over its middle.
func (b browser) inSight(selector, text string) {
	b.t.Helper()
	b.until(`((e, r = e?.getBoundingClientRect()) => e?.contains(document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2)))(%s)`,
		having(selector, text))
}

type box struct{ X, Y, Width, Height float64 }

func (r box) centre() (x, y float64) { return r.X + r.Width/2, r.Y + r.Height/2 }

// box returns where an element that has some text is, once it is visible.
func (b browser) box(selector, text string) box {
	b.t.Helper()
	b.sees(selector, text)
	b.settle()
	return eval[box](b, "%s.getBoundingClientRect().toJSON()", having(selector, text))
}

func (b browser) centre(selector string) (x, y float64) {
	b.t.Helper()
	return b.box(selector, "").centre()
}

func stamp(at time.Time) input.TimeSinceEpoch {
	return input.TimeSinceEpoch(float64(at.UnixMicro()) / 1e6)
}

// fingers says where on a line each finger is, as of a moment.
func (b browser) fingers(kind input.DispatchTouchEventType, at time.Time, y float64, xs ...float64) {
	b.t.Helper()
	points := []*input.TouchPoint{}
	for i, x := range xs {
		points = append(points, &input.TouchPoint{X: x, Y: y, ID: new(float64(i))})
	}
	call(b, input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: kind, TouchPoints: points, Timestamp: stamp(at)})
}

// slide moves fingers along a line. They rest before they lift, or the browser would take it for a fling.
func (b browser) slide(y float64, from, to []float64) {
	b.t.Helper()
	now := time.Now()
	b.fingers("touchStart", now.Add(-time.Second), y, from...)
	b.fingers("touchMove", now.Add(-time.Second/2), y, to...)
	b.fingers("touchEnd", now, y)
	b.settle()
}

// tap taps or clicks a pixel, as of a moment.
func (b browser) tap(x, y float64, at time.Time) {
	b.t.Helper()
	if b.touch {
		b.fingers("touchStart", at, y, x)
		b.fingers("touchEnd", at, y)
	} else {
		for _, kind := range []input.DispatchMouseEventType{chromedp.MousePressed, chromedp.MouseReleased} {
			b.do(chromedp.MouseEvent(kind, x, y, chromedp.ButtonLeft, chromedp.ClickCount(1), func(p *input.DispatchMouseEventParams) { p.Timestamp = stamp(at) }))
		}
	}
	b.settle()
}

// press aims at a pixel afresh, and taps it.
func (b browser) press(x, y float64) {
	b.t.Helper()
	b.do(chromedp.MouseEvent(chromedp.MouseMoved, 0, 0))
	b.tap(x, y, time.Now())
}

func (b browser) click(selector string) {
	b.t.Helper()
	b.clickOn(selector, "")
}

// clickOn scrolls to an element that has some text, and presses it.
func (b browser) clickOn(selector, text string) {
	b.t.Helper()
	b.sees(selector, text)
	b.run(`%s.scrollIntoView({ block: "nearest" })`, having(selector, text))
	b.press(b.box(selector, text).centre())
}

func (b browser) openTab(name string) {
	b.t.Helper()
	if b.touch || name != "map" {
		b.click(fmt.Sprintf("nav [data-tab=%q]", name))
	}
}

// enter types over what a field holds.
func (b browser) enter(selector, text string) {
	b.t.Helper()
	b.click(selector)
	b.run("q(%q).select()", selector)
	call(b, input.InsertText, input.InsertTextParams{Text: text})
}

// write types into a field, and presses Enter.
func (b browser) write(selector, text string) {
	b.t.Helper()
	b.enter(selector, text)
	b.do(chromedp.KeyEvent("\r"))
}

func (b browser) value(selector string) string {
	b.t.Helper()
	return eval[string](b, "q(%q).value", selector)
}

func (b browser) screenshot() image.Image {
	b.t.Helper()
	b.settle()
	shot, err := chromedp.Call(b.ctx, cdppage.CaptureScreenshot, cdppage.CaptureScreenshotParams{OptimizeForSpeed: new(true)})
	require.NoError(b.t, err)
	picture, err := png.Decode(bytes.NewReader(shot.Data))
	require.NoError(b.t, err)
	return picture
}

func call[P, R any](b browser, command cdp.Command[P, R], params P) {
	b.t.Helper()
	_, err := chromedp.Call(b.ctx, command, params)
	require.NoError(b.t, err)
}
