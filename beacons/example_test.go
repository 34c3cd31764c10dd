package beacons_test

import (
	"fmt"
	"log"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

// A view takes beacons in any order, and never goes backwards.
func Example() {
	// A walker makes two beacons, a minute apart.
	ts, now := beacons.FirstTS, time.Date(2026, 6, 1, 9, 0, 0, 0, time.UTC)
	beaconAt := func(lat, lon float64) []byte {
		now = now.Add(time.Minute)
		ts = ts.Next(now)
		fix := beacons.Fix{Position: beacons.Position{Lat: lat, Lon: lon}, Time: now}
		return beacons.Beacon{Source: 7, TS: ts, Fix: &fix}.Bytes()
	}
	first, second := beaconAt(46.558, 7.835), beaconAt(46.559, 7.836)

	// The second overtakes the first.
	var view beacons.View
	for _, data := range [][]byte{second, first} {
		b, err := beacons.Parse(data)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(len(data), "bytes, taken:", view.Accept(b))
	}
	for b := range view.All() {
		fmt.Printf("source %d was at %.3f,%.3f at %s\n", b.Source, b.Fix.Lat, b.Fix.Lon, b.Fix.Time.Format("15:04"))
	}
	// Output:
	// 13 bytes, taken: true
	// 13 bytes, taken: false
	// source 7 was at 46.559,7.836 at 09:02
}
