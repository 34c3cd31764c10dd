package air

import (
	"encoding/binary"
	"strings"
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// Frames of the KISS modem, unescaped, or how they start.
const (
	dataFrame      = "\x00"
	setTxDelay     = "\x01"
	setPersistence = "\x02"
	setSlotTime    = "\x03"
	setFullDuplex  = "\x05"
	hardware       = "\x06"

	setRadio  = hardware + "\x09"
	setPower  = hardware + "\x0a"
	getRadio  = hardware + "\x0b"
	getPower  = hardware + "\x0c"
	version   = hardware + "\x11"
	boardName = hardware + "\x16"
	ping      = hardware + "\x17"

	done       = hardware + "\xf0"
	errLength  = hardware + "\xf1\x01"
	errUnknown = hardware + "\xf1\x05"
	errTxBusy  = hardware + "\xf1\x07"
	txDone     = hardware + "\xf8\x01"
	rxMeta     = hardware + "\xf9\xf3\x9f" // SNR -3.25 dB, RSSI -97 dBm
)

// bootSettings are those of a modem that has been given none.
var bootSettings = meshcore.Settings{FrequencyHz: 869_618_000, BandwidthHz: 62_500, SF: 8, CR: 5}

// modem is the part of MeshCore's KISS firmware that a host needs in order to
// send and receive.
type modem struct {
	radio   [10]byte // as last given, sense or not
	power   byte
	access  access
	sending bool
}

// boot forgets every setting. A packet that the modem holds still leaves.
func (m *modem) boot() { *m = modem{access: bootAccess, sending: m.sending} }

// obey takes a frame from the host. It returns the reply, if there is one, or
// a packet to transmit, after which the caller clears sending.
func (m *modem) obey(frame string) (reply string, packet []byte) {
	if data, ok := strings.CutPrefix(frame, dataFrame); ok && data != "" && len(data) <= meshcore.MaxPacket {
		if m.sending {
			return errTxBusy, nil
		}
		m.sending = true
		return "", []byte(data)
	}
	if len(frame) < 2 {
		return "", nil
	}
	switch value := frame[1]; frame[:1] {
	case hardware:
		return m.command(frame[:2], frame[2:]), nil
	case setTxDelay:
		m.access.txDelay = time.Duration(value) * kissTick
	case setPersistence:
		m.access.persistence = value
	case setSlotTime:
		m.access.slot = time.Duration(value) * kissTick
	case setFullDuplex:
		m.access.fullDuplex = value != 0
	}
	return "", nil // Channel access settings and other ports get no answer.
}

func (m *modem) command(command, args string) (reply string) {
	answer := hardware + string([]byte{command[1] | 0x80})
	switch command {
	case ping:
		return answer
	case version:
		return answer + "\x01\x00"
	case boardName:
		return answer + "Virtual radio"
	case getRadio:
		return answer + string(m.radio[:])
	case getPower:
		return answer + string([]byte{m.power})
	case setRadio:
		if len(args) < len(m.radio) {
			return errLength
		}
		copy(m.radio[:], args)
		return done
	case setPower:
		if args == "" {
			return errLength
		}
		m.power = args[0]
		return done
	}
	return errUnknown
}

// tuning is what the chip runs on.
func (m *modem) tuning() meshcore.Settings {
	s := meshcore.Settings{
		FrequencyHz: binary.LittleEndian.Uint32(m.radio[:]),
		BandwidthHz: binary.LittleEndian.Uint32(m.radio[4:]),
		SF:          m.radio[8],
		CR:          m.radio[9],
	}
	if s.Validate() != nil {
		return bootSettings
	}
	return s
}
