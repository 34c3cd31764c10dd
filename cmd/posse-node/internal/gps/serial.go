package gps

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"time"

	"go.bug.st/serial"
)

// portPattern matches a serial port even while it is unplugged.
var portPattern = regexp.MustCompile(`^(/dev/.+|(\\\\\.\\)?(?i:COM)\d+)$`)

// speeds are in order of how common they are.
var speeds = [...]int{9600, 4800, 38400, 115200, 57600, 19200}

// serialPatience covers two rounds of a receiver that reports every second.
const serialPatience = 2500 * time.Millisecond

// receiver is a serial NMEA receiver.
type receiver struct {
	open  func(baud int) (io.ReadCloser, error)
	speed int // index into speeds, kept across unplugging
}

func newReceiver(path string) *receiver {
	return &receiver{open: func(baud int) (io.ReadCloser, error) {
		return serial.Open(path, &serial.Mode{BaudRate: baud})
	}}
}

// listen stays at a speed for as long as it gives valid sentences, and tries each in turn.
func (r *receiver) listen(ctx context.Context, s *Source) error {
	for range speeds {
		port, err := r.open(speeds[r.speed])
		if err != nil {
			return err
		}
		err = s.follow(ctx, port, &nmea{}, serialPatience)
		if !errors.Is(err, errSilent) || s.Status().Connected {
			return err
		}
		r.speed = (r.speed + 1) % len(speeds)
	}
	return fmt.Errorf("no NMEA sentences at any of %v baud", speeds)
}
