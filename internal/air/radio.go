package air

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"strings"
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// The framing is written here a second time on purpose: a mistake shared with
// the driver would pass every test.
const fend = "\xc0"

var (
	escape   = strings.NewReplacer("\xc0", "\xdb\xdc", "\xdb", "\xdb\xdd")
	unescape = strings.NewReplacer("\xdb\xdc", "\xc0", "\xdb\xdd", "\xdb")
)

// clientPatience is how long a client may leave a radio's output unread.
const clientPatience = 5 * time.Second

// Radio is a station with a KISS modem. It serves one client at a time, and
// the next when that one leaves.
type Radio struct {
	*Station
	listener net.Listener

	// Guarded by the air's lock.
	modem     modem
	client    net.Conn
	unplugged bool
}

// AddRadio puts up a radio that listens on a free loopback port.
func (a *Air) AddRadio(name string, at Place) (*Radio, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("air: radio %s: %w", name, err)
	}
	r := &Radio{listener: listener}
	r.modem.boot()
	r.Station = &Station{air: a, name: name, place: at, device: r}
	a.add(r.Station)
	a.running.Go(func() {
		<-a.ctx.Done()
		listener.Close()
	})
	a.running.Go(func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			r.serve(client)
		}
	})
	return r, nil
}

// Addr is the radio's kiss+tcp:// address.
func (r *Radio) Addr() string { return "kiss+tcp://" + r.listener.Addr().String() }

// Reboot makes the modem forget its settings. The client stays connected, as
// it does to a board with a USB bridge.
func (r *Radio) Reboot() {
	r.air.mu.Lock()
	defer r.air.mu.Unlock()
	r.modem.boot()
}

// Unplug reboots the radio, drops its client, and turns others away until
// [Radio.Plug].
func (r *Radio) Unplug() {
	r.air.mu.Lock()
	defer r.air.mu.Unlock()
	r.modem.boot()
	r.unplugged = true
	if r.client != nil {
		r.client.Close()
	}
}

// Plug undoes [Radio.Unplug].
func (r *Radio) Plug() {
	r.air.mu.Lock()
	defer r.air.mu.Unlock()
	r.unplugged = false
}

func (r *Radio) serve(client net.Conn) {
	defer client.Close()
	defer context.AfterFunc(r.air.ctx, func() { client.Close() })()

	r.air.mu.Lock()
	r.client = client
	unplugged := r.unplugged
	r.air.mu.Unlock()
	if unplugged {
		return
	}
	for in := bufio.NewReader(client); ; {
		frame, err := in.ReadSlice(fend[0])
		if err != nil {
			return
		}
		r.obey(unescape.Replace(string(frame[:len(frame)-1])))
	}
}

func (r *Radio) obey(frame string) {
	r.air.mu.Lock()
	reply, packet := r.modem.obey(frame)
	settings, access := r.modem.tuning(), r.modem.access
	r.air.mu.Unlock()

	r.tell(reply)
	if packet == nil {
		return
	}
	r.air.running.Go(func() {
		r.awaitTurn(access, settings)
		r.transmit(packet, settings, func() {
			r.air.mu.Lock()
			defer r.air.mu.Unlock()
			r.modem.sending = false
		})
		r.tell(txDone)
	})
}

func (r *Radio) tunedTo(s meshcore.Settings) bool {
	return sameChannel(r.modem.tuning(), s) && !r.unplugged
}

func (r *Radio) hear(t Transmission) { r.tell(dataFrame+string(t.Packet), rxMeta) }

// tell sends the frames that are not empty to the client, if there is one.
func (r *Radio) tell(frames ...string) {
	r.air.mu.Lock()
	client := r.client
	r.air.mu.Unlock()

	var out []byte
	for _, frame := range frames {
		if frame != "" {
			out = append(out, fend+escape.Replace(frame)+fend...)
		}
	}
	if client == nil || out == nil {
		return
	}
	_ = client.SetWriteDeadline(time.Now().Add(clientPatience)) // If it fails, so does Write.
	if _, err := client.Write(out); err != nil {
		client.Close()
	}
}
