package web

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"slices"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// BenchmarkPan drags the real page over tiles, a step each frame: with nothing on the map,
// and with a large search. It reports the processor time of all of Chromium for a frame, which
// includes painting and the node's events, and the 95th percentile of the time between frames.
func BenchmarkPan(b *testing.B) {
	tab, ana := newChromium(b).newBrowser(b, laptop), newSite(b, "Ana", nil, Config{Tiles: valley(b)})
	var empty, full panCost
	for b.Loop() {
		empty.add(tab, ana, newCrowd(0, 0))
		full.add(tab, ana, newCrowd(200, 100))
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(empty.cpuMS(), "empty-cpu-ms")
	b.ReportMetric(full.cpuMS(), "full-cpu-ms")
	b.ReportMetric(full.cpuMS()/empty.cpuMS(), "cpu-full/empty")
	b.ReportMetric(full.p95MS(), "full-p95-ms")
	b.ReportMetric(full.p95MS()/empty.p95MS(), "p95-full/empty")
}

type panCost struct {
	framesMS []float64
	cpuS     float64
}

func (c *panCost) add(tab browser, s *site, shown crowd) {
	server := httptest.NewServer(shown.on(s))
	defer server.Close()
	defer server.CloseClientConnections()
	tab.do(chromedp.Navigate(server.URL + "/?token=" + s.Token))
	tab.sees("#credit", "The survey")
	tab.look(hut, 14)
	tab.until(`all(".pin").length === %d && all(".pin.shape").every((pin) => pin.textContent.includes("swept"))`, len(shown.trails)+len(shown.plan))
	tab.run(`await (await import("/page/map/trails.js")).refreshTrails()`)

	// The first pan loads the tiles, and lets the page finish its first picture. The second follows without a break.
	tab.run(`const pan = async () => %s; await pan(); window.panned = pan()`, panScript)
	before := tab.cpuS()
	c.framesMS = append(c.framesMS, eval[[]float64](tab, "window.panned")...)
	c.cpuS += tab.cpuS() - before
	tab.do(chromedp.Navigate("about:blank"))
}

func (c *panCost) cpuMS() float64 { return 1000 * c.cpuS / float64(len(c.framesMS)) }

func (c *panCost) p95MS() float64 {
	return slices.Sorted(slices.Values(c.framesMS))[len(c.framesMS)*95/100]
}

// cpuS is the processor time that all of the browser's processes have used.
func (b browser) cpuS() (sum float64) {
	info, err := chromedp.CallBrowser(b.ctx, systeminfo.GetProcessInfo, cdp.Empty{})
	require.NoError(b.t, err)
	for _, process := range info.ProcessInfo {
		sum += process.CPUTime
	}
	return sum
}

// panScript goes five times round a circle of 200 pixels' radius.
const panScript = `{
	const { camera } = await import("/page/map/camera.js"), { hold } = await import("/page/map/map.js");
	const frames = [], next = () => new Promise(requestAnimationFrame);
	await next();
	for (let i = 0, last = performance.now(); i < 600; i++) {
		camera.pan(10.5 * Math.cos(i * Math.PI / 60), 10.5 * Math.sin(i * Math.PI / 60));
		hold();
		await next();
		frames.push(-last + (last = performance.now()));
	}
	return frames;
}`

// crowd is a made-up search, about 4 km across.
type crowd struct {
	people []api.Person
	trails []api.Trail
	plan   []api.Shape
	sweeps []api.Sweep
}

// newCrowd has members who have wandered for a day, each from an area that is theirs. A trail
// has the most points that a node would send, and all of it is a strip.
func newCrowd(members, areas int) crowd {
	random := rand.New(rand.NewPCG(1, 2))
	c := crowd{trails: []api.Trail{}, plan: []api.Shape{}}
	for i := range areas {
		name := fmt.Sprint("Area ", i)
		shape := api.Shape{ID: name, Name: name, Shape: api.Area, Status: []string{"planned", "searching", "done"}[i%3], SweepM: 20, AreaM2: new(1e5)}
		for corner := range 8 {
			north, east := math.Sincos(float64(corner) * math.Pi / 4)
			p := fromHut(400*float64(i%10)-1800+200*east, 400*float64(i/10)-1800+200*north)
			shape.Points = append(shape.Points, [2]float64{p.Lat, p.Lon})
		}
		c.plan, c.sweeps = append(c.plan, shape), append(c.sweeps, api.Sweep{ID: name, SweepM: shape.SweepM, Swept: new(0.5)})
	}
	for i := range members {
		name, shape, sweep := fmt.Sprint("Member ", i), &c.plan[i%areas], &c.sweeps[i%areas]
		lat, lon, course := shape.Points[0][0], shape.Points[0][1], 0.0
		points := make([][3]float64, trailPoints)
		for j := range points {
			course += random.NormFloat64()
			lat, lon = lat+0.0002*math.Cos(course), lon+0.0003*math.Sin(course)
			points[j] = [3]float64{drawn(lat), drawn(lon), math.Round(trailSpan.Seconds() * float64(trailPoints-1-j) / trailPoints)}
		}
		c.people = append(c.people, api.Person{ID: name, Name: name, Ours: i == 0, Lat: &lat, Lon: &lon, FixAgeS: new(0.0), HeardAgeS: new(0.0)})
		c.trails = append(c.trails, api.Trail{ID: name, Name: name, Segments: [][][3]float64{points}})
		shape.Assigned, shape.AssignedIDs = append(shape.Assigned, name), append(shape.AssignedIDs, name)
		sweep.Strips = append(sweep.Strips, each(points, func(p [3]float64) [2]float64 { return [2]float64(p[:2]) }))
	}
	return c
}

// on serves a site as though it had the crowd, with an event as often as a node would send one.
func (c crowd) on(s *site) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", s.server.Config.Handler)
	mux.Handle(api.Prefix+"/trails", route(func(w http.ResponseWriter, _ *http.Request) error { return reply(w, c.trails) }))
	mux.Handle(api.Prefix+"/sweeps", route(func(w http.ResponseWriter, _ *http.Request) error { return reply(w, c.sweeps) }))
	mux.Handle(api.Prefix+"/events", route(func(w http.ResponseWriter, r *http.Request) error {
		state := s.ownersState()
		if state.Plan = c.plan; c.people != nil {
			state.People = c.people
		}
		send, err := stream[api.State](w)
		for turn := 0; err == nil && r.Context().Err() == nil; time.Sleep(eventGap) {
			for range len(c.people) / 100 { // About a beacon a minute each.
				*c.people[turn%len(c.people)].Lat += 0.0002
				turn++
			}
			err, state.Plan = send(state), nil
		}
		return err
	}))
	return mux
}
