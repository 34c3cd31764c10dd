package air

import (
	"bufio"
	"strings"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// The framing is written here a second time on purpose: a mistake shared with
// the driver would pass every test.
const fend = "\xc0"

var (
	escape   = strings.NewReplacer("\xc0", "\xdb\xdc", "\xdb", "\xdb\xdd")
	unescape = strings.NewReplacer("\xdb\xdc", "\xc0", "\xdb\xdd", "\xdb")
)

// Radio is a station with a KISS modem. It serves one client at a time, and
// the next when that one leaves.
type Radio struct {
	*port

	// Guarded by the air's lock.
	modem     modem
	unplugged bool
}

// AddRadio puts up a radio that listens on a free loopback port.
func (a *Air) AddRadio(name string, at Place) (*Radio, error) {
	r := &Radio{port: &port{Station: &Station{air: a, name: name, place: at}}}
	r.device = r
	r.modem.boot()
	return r, r.listen(r.serve)
}

// Settings are those that the modem was last given, or else those that it boots with.
func (r *Radio) Settings() meshcore.Settings {
	r.air.mu.Lock()
	defer r.air.mu.Unlock()
	return r.modem.tuning()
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

func (r *Radio) serve(in *bufio.Reader) {
	r.air.mu.Lock()
	unplugged := r.unplugged
	r.air.mu.Unlock()
	if unplugged {
		return
	}
	for {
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
	var out []byte
	for _, frame := range frames {
		if frame != "" {
			out = append(out, fend+escape.Replace(frame)+fend...)
		}
	}
	r.write(out)
}
