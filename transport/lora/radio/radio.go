// Package radio drives a MeshCore radio as a raw modem: packets go out and come
// in unchanged. It knows the KISS modem firmware and the companion firmware
// from v1.16, each over a serial port or TCP.
//
// It does not keep to a duty cycle. That is the caller's job.
package radio

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"time"

	"github.com/posse-mesh/posse/internal/serialport"
	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

const (
	// heartbeat is how often a radio is asked whether it is still there. With
	// the tries that a question gets, a mute one fails in 14 s.
	heartbeat = 5 * time.Second
	// backlog is how many received packets wait for the caller. Later ones
	// are dropped, because a radio that is not read stops listening.
	backlog = 64
)

var errClosed = errors.New("closed")

// Info describes an open radio.
type Info struct {
	// Firmware names the firmware and the board, in printable text.
	Firmware string
	// Settings are those in use.
	Settings meshcore.Settings
	// PowerDBm is the transmit power, or nil if it is a KISS modem's own.
	PowerDBm *int
	// Companion says that it runs the companion firmware, and Region is then the
	// one that its owner floods in, if any.
	Companion bool
	Region    string
}

// driver speaks to one kind of firmware. After an error the radio is given up.
type driver interface {
	// inspect makes sure that the radio can be set up, and changes nothing.
	inspect(context.Context) (Info, error)
	// setUp gives the radio its settings, and updates what inspect found.
	setUp(context.Context, *Info) error
	// check makes sure that the radio is there, and set up.
	check(context.Context) error
	// accepts says why a packet cannot be sent, if it cannot. It does no I/O.
	accepts(packet []byte) error
	// send returns when the packet has left the air.
	send(ctx context.Context, packet []byte) error
}

// Radio is an open radio, safe for concurrent use. It goes down for good when
// it is unplugged, stops answering or fails to transmit; see [Radio.Reopen].
type Radio struct {
	cfg     Config
	alias   string // a name of the serial port that outlasts unplugging
	info    Info
	driver  driver
	packets chan []byte
	sends   chan request
	cancel  context.CancelCauseFunc
	down    chan struct{}
	err     error // set before down is closed
}

type request struct {
	packet []byte
	sent   chan struct{}
}

// Open finds out what the radio is and sets it up. Its errors say what a person
// should do. The context bounds only the opening.
func Open(ctx context.Context, cfg Config) (*Radio, error) { return open(ctx, cfg, "") }

// Inspect finds out what the radio is and whether [Open] can use it, and changes
// nothing on it. It returns a companion's own settings and power. A KISS modem keeps
// none, so for one of those it returns the config's.
func Inspect(ctx context.Context, cfg Config) (Info, error) {
	if err := cfg.Validate(); err != nil {
		return Info{}, err
	}
	r := &Radio{cfg: cfg}
	conn, kind, err := r.connect(ctx)
	if err == nil {
		l := newLine(conn)
		defer l.close()
		err = r.inspect(ctx, l, kind)
	}
	if err != nil {
		return Info{}, r.named(err)
	}
	return r.info, nil
}

// Reopen closes the radio and opens it anew. On Linux it finds a USB radio
// even if that has come back under another name.
func (r *Radio) Reopen(ctx context.Context) (*Radio, error) {
	r.Close()
	return open(ctx, r.cfg, r.alias)
}

func open(ctx context.Context, cfg Config, alias string) (*Radio, error) {
	if err := cfg.Validate(); err != nil {
		return nil, err
	}
	r := &Radio{cfg: cfg, alias: alias}
	conn, kind, err := r.connect(ctx)
	if err == nil {
		err = r.start(ctx, conn, kind)
	}
	if err != nil {
		return nil, r.named(err)
	}
	return r, nil
}

func (r *Radio) connect(ctx context.Context) (conn io.ReadWriteCloser, kind firmware, err error) {
	kind, address, err := parseWhere(r.cfg.Where)
	if err != nil {
		return nil, "", err
	}
	if kind == unprobed {
		conn, r.alias, err = serialport.Open(address, r.alias)
	} else {
		conn, err = (&net.Dialer{Timeout: 5 * time.Second}).DialContext(ctx, "tcp", address)
	}
	return conn, kind, err
}

// start takes over conn, and closes it on failure.
func (r *Radio) start(ctx context.Context, conn io.ReadWriteCloser, kind firmware) (err error) {
	l := newLine(conn)
	defer func() {
		if err != nil {
			l.close()
		}
	}()
	r.packets, r.sends, r.down = make(chan []byte, backlog), make(chan request), make(chan struct{})
	if err := r.inspect(ctx, l, kind); err != nil {
		return err
	}
	if err := r.driver.setUp(ctx, &r.info); err != nil {
		return err
	}
	life, cancel := context.WithCancelCause(context.Background())
	r.cancel = cancel
	go func() {
		r.err = r.named(r.serve(life, l))
		l.close()
		close(r.down)
		close(r.packets)
	}()
	return nil
}

// inspect chooses the driver, and has it describe the radio.
func (r *Radio) inspect(ctx context.Context, l *line, kind firmware) (err error) {
	if kind == unprobed {
		if kind, err = probe(ctx, l); err != nil {
			return err
		}
	}
	if kind == kissFirmware {
		r.driver = newKISS(l, r.cfg, r.heard)
	} else {
		r.driver = newCompanion(l, r.cfg, r.heard)
	}
	r.info, err = r.driver.inspect(ctx)
	return err
}

// serve is the only user of the line, so questions never overlap.
func (r *Radio) serve(ctx context.Context, l *line) (err error) {
	beat := time.NewTicker(heartbeat)
	defer beat.Stop()
	for err == nil {
		select {
		case <-ctx.Done():
			err = context.Cause(ctx)
		case chunk, ok := <-l.chunks:
			err = l.take(chunk, ok, nil)
		case <-beat.C:
			err = r.driver.check(ctx)
		case req := <-r.sends:
			if err = r.driver.send(ctx, req.packet); err == nil {
				close(req.sent)
			}
		}
	}
	return err
}

func (r *Radio) heard(packet []byte) {
	select {
	case r.packets <- packet:
	default:
	}
}

func (r *Radio) named(err error) error { return fmt.Errorf("radio %s: %w", r.cfg.Where, err) }

// Info describes the radio.
func (r *Radio) Info() Info { return r.info }

// Packets yields every packet heard, foreign ones and repeats included. It is
// closed when the radio goes down.
func (r *Radio) Packets() <-chan []byte { return r.packets }

// Send transmits a packet when the channel is free, and returns once it has
// left the air. After an error it may or may not have been sent. A packet that
// the firmware cannot take is refused, and the radio stays up.
func (r *Radio) Send(ctx context.Context, packet []byte) error {
	if err := r.driver.accepts(packet); err != nil {
		return r.named(err)
	}
	req := request{packet: append([]byte(nil), packet...), sent: make(chan struct{})}
	for sends := r.sends; ; {
		select {
		case sends <- req:
			sends = nil
		case <-req.sent:
			return nil
		case <-r.down:
			return r.err
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

// Err says why the radio is down, or is nil while it is up.
func (r *Radio) Err() error {
	select {
	case <-r.down:
		return r.err
	default:
		return nil
	}
}

// Close lets go of the port. It may be called more than once.
func (r *Radio) Close() {
	r.cancel(errClosed)
	<-r.down
}
