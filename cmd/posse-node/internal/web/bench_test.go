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

	"github.com/chromedp/chromedp"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// BenchmarkPan drags the real page over tiles, a step each frame, and reports
// the 95th percentile of the time between frames. The crew is made up, at the
// most that a node would send: an event every eventGap, and trailPoints a trail.
func BenchmarkPan(b *testing.B) {
	tab, ana := newChromium(b).newBrowser(b, laptop), newSite(b, "Ana", nil, Config{Tiles: valley(b)})
	p95 := func(members int) float64 {
		server := httptest.NewServer(withCrowd(ana, members))
		defer server.Close()
		defer server.CloseClientConnections()
		tab.do(chromedp.Navigate(server.URL + "/?token=" + ana.Token))
		tab.until(`document.querySelectorAll(".pin").length === %d`, members)
		tab.until(`await (await import("/page/map/trails.js")).refreshTrails() ?? q("#trails").style.width`)
		var frames []float64
		for range b.N {
			frames = append(frames, eval[[]float64](tab, panScript)...)
		}
		tab.do(chromedp.Navigate("about:blank"))
		slices.Sort(frames)
		return frames[len(frames)*95/100]
	}
	alone, crowd := p95(1), p95(200)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(alone, "alone-p95-ms")
	b.ReportMetric(crowd, "crew-p95-ms")
	b.ReportMetric(crowd/alone, "crew/alone")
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

// withCrowd serves a site as though its crew had wandered for a day, about 4 km across.
func withCrowd(s *site, members int) http.Handler {
	random := rand.New(rand.NewPCG(1, 2))
	people, trails := make([]api.Person, members), make([]api.Trail, members)
	for i := range members {
		lat, lon, course := hut.Lat+0.04*(random.Float64()-0.5), hut.Lon+0.06*(random.Float64()-0.5), 0.0
		points := make([][3]float64, trailPoints)
		for j := range points {
			course += random.NormFloat64()
			lat, lon = lat+0.0002*math.Cos(course), lon+0.0003*math.Sin(course)
			points[j] = [3]float64{lat, lon, trailSpan.Seconds() * float64(trailPoints-1-j) / trailPoints}
		}
		name := fmt.Sprint("Member ", i)
		people[i] = api.Person{ID: name, Name: name, Ours: i == 0, Lat: &lat, Lon: &lon, FixAgeS: new(0.0), HeardAgeS: new(0.0)}
		trails[i] = api.Trail{ID: name, Name: name, Segments: [][][3]float64{points}}
	}

	mux := http.NewServeMux()
	mux.Handle("/", s.server.Config.Handler)
	mux.Handle(api.Prefix+"/trails", route(func(w http.ResponseWriter, _ *http.Request) error { return reply(w, trails) }))
	mux.Handle(api.Prefix+"/events", route(func(w http.ResponseWriter, r *http.Request) error {
		state := (&server{Config{Node: s.node, Addr: s.server.Listener.Addr()}}).state()
		state.People = people
		send, err := stream[api.State](w)
		for ; err == nil && r.Context().Err() == nil; time.Sleep(eventGap) {
			for range members / 100 { // About a beacon a minute each.
				*people[random.IntN(members)].Lat += 0.0002
			}
			err = send(state)
		}
		return err
	}))
	return mux
}
