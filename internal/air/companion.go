package air

import (
	"bufio"
	"encoding/binary"
	"io"
	"slices"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// companionBody is the most bytes in a frame to or from a companion. A packet
// that would overfill one is never reported.
const companionBody = 176

// Prefs are what a companion keeps in its flash.
type Prefs struct {
	Settings meshcore.Settings
	PowerDBm int8
	Region   string // the scope of its owner's floods
}

// Companion is a station with the part of MeshCore's companion firmware that a
// host needs in order to use it as a raw modem.
type Companion struct {
	*port

	// Guarded by the air's lock.
	prefs  Prefs
	queued byte // packets
}

// AddCompanion puts up a companion that listens on a free loopback port.
func (a *Air) AddCompanion(name string, at Place, prefs Prefs) (*Companion, error) {
	c := &Companion{port: &port{Station: &Station{air: a, name: name, place: at}}, prefs: prefs}
	c.device = c
	return c, c.listen(c.serve)
}

// Addr is the radio's companion+tcp:// address.
func (c *Companion) Addr() string { return "companion+tcp://" + c.listener.Addr().String() }

// Prefs returns what the companion has saved.
func (c *Companion) Prefs() Prefs {
	c.air.mu.Lock()
	defer c.air.mu.Unlock()
	return c.prefs
}

func (c *Companion) serve(in *bufio.Reader) {
	for {
		var head [3]byte
		if _, err := io.ReadFull(in, head[:]); err != nil || head[0] != '<' {
			return
		}
		command := make([]byte, binary.LittleEndian.Uint16(head[1:]))
		if _, err := io.ReadFull(in, command); err != nil || len(command) == 0 {
			return
		}
		c.tell(c.obey(command[0], command[1:min(len(command), companionBody)]))
	}
}

// obey returns the reply to a command.
func (c *Companion) obey(command byte, args []byte) []byte {
	const (
		appStart, setRadio, setPower, deviceQuery = 0x01, 0x0b, 0x0c, 0x16
		getStats, getScope, sendRaw               = 0x38, 0x40, 0x41
		level, mostDBm                            = 13, 22
	)
	c.air.mu.Lock()
	defer c.air.mu.Unlock()
	le, s := binary.LittleEndian, &c.prefs.Settings
	switch {
	case command == deviceQuery:
		return slices.Concat([]byte{0x0d, level}, field("", 18), field("Virtual radio", 40), field("v1.17.1", 22))
	case command == appStart:
		self := append([]byte{0x05, 1, byte(c.prefs.PowerDBm), mostDBm}, field("", 44)...)
		return append(le.AppendUint32(le.AppendUint32(self, s.FrequencyHz/1000), s.BandwidthHz), s.SF, s.CR)
	case command == getStats:
		return slices.Concat([]byte{0x18}, field("", 9), []byte{c.queued})
	case command == getScope && c.prefs.Region == "":
		return []byte{0x1c}
	case command == getScope:
		return append([]byte{0x1c}, field(c.prefs.Region, 31+16)...)
	case command == setRadio && len(args) >= 10:
		*s = meshcore.Settings{FrequencyHz: le.Uint32(args) * 1000, BandwidthHz: le.Uint32(args[4:]), SF: args[8], CR: args[9]}
	case command == setPower && len(args) >= 1:
		c.prefs.PowerDBm = int8(args[0])
	case command == sendRaw && len(args) >= 3:
		c.queued++
		settings := *s
		c.air.running.Go(func() { c.send(args[1:], settings) })
	default:
		return []byte{0x01, 1} // Unsupported.
	}
	return []byte{0x00}
}

func field(text string, size int) []byte {
	return append([]byte(text), make([]byte, size-len(text))...)
}

func (c *Companion) send(packet []byte, settings meshcore.Settings) {
	c.backOff(settings)
	c.transmit(packet, settings, func() {
		c.air.mu.Lock()
		defer c.air.mu.Unlock()
		c.queued--
	})
}

func (c *Companion) tunedTo(s meshcore.Settings) bool { return sameChannel(c.prefs.Settings, s) }

func (c *Companion) hear(t Transmission) {
	c.tell(append([]byte{0x88, 0xf3, 0x9f}, t.Packet...)) // The raw log, with SNR and RSSI.
}

func (c *Companion) tell(body []byte) {
	if len(body) <= companionBody {
		c.write(append(binary.LittleEndian.AppendUint16([]byte{'>'}, uint16(len(body))), body...))
	}
}
