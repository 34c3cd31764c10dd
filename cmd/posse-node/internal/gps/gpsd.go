package gps

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/posse-mesh/posse/beacons"
)

const (
	gpsdPort    = "2947"
	dialTimeout = 5 * time.Second
)

func gpsdAddress(spec string) (string, error) {
	u, err := url.Parse(spec)
	if err != nil || u.Scheme != "gpsd" || strings.Trim(u.Path, "/") != "" {
		return "", errors.New("want gpsd://HOST:PORT")
	}
	port := cmp.Or(u.Port(), gpsdPort)
	if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return "", fmt.Errorf("port %s is not between 1 and 65535", port)
	}
	return net.JoinHostPort(cmp.Or(u.Hostname(), "localhost"), port), nil
}

func (s *Source) watchGPSD(ctx context.Context, address string) error {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	if _, err := io.WriteString(conn, `?WATCH={"enable":true,"json":true};`+"\n"); err != nil {
		conn.Close()
		return err
	}
	return s.follow(ctx, conn, &gpsd{}, dialTimeout)
}

// gpsd decodes gpsd's JSON. Its reports of one moment grow, so the last one wins.
type gpsd struct{ epoch }

const (
	mode2D              = 2
	statusDeadReckoning = 5
)

func (g *gpsd) decode(line string) error {
	var tpv struct {
		Class, Time               string
		Mode                      int
		Status                    int
		Lat, Lon                  *float64
		AltMSL, Speed, Track, Eph *float64
	}
	// Other classes give the same names other types, which is no fault.
	err := json.Unmarshal([]byte(line), &tpv)
	switch {
	case tpv.Class == "":
		return errors.New("not a gpsd report")
	case tpv.Class != "TPV":
		return nil
	case err != nil:
		return err
	// A position with no time may be left over from a void sentence.
	case tpv.Mode < mode2D || tpv.Status == statusDeadReckoning || tpv.Time == "" || tpv.Lat == nil || tpv.Lon == nil:
		return nil
	}
	t, err := time.Parse(time.RFC3339, tpv.Time)
	if err != nil {
		return fmt.Errorf("bad time %q", tpv.Time)
	}
	return g.update(beacons.Fix{
		Position: beacons.Position{Lat: *tpv.Lat, Lon: *tpv.Lon},
		Time:     t.UTC(),
		Detail:   beacons.Detail{AltitudeM: tpv.AltMSL, SpeedMPS: tpv.Speed, CourseDeg: tpv.Track, AccuracyM: tpv.Eph},
	})
}
