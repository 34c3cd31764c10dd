package radio

import (
	"bytes"
	"context"
	"errors"
	"slices"
	"time"
)

const (
	// probeWait is how long each probe has for an answer.
	probeWait = time.Second
	// probeMemory is how many bytes of boot text and traffic are searched.
	probeMemory = 4096
)

var (
	// probeBytes asks both firmwares at once. Each skips the other's half.
	probeBytes = slices.Concat(kissFrame(kissHardware, kissPing), companionFrame(deviceQuery...))
	pong       = kissFrame(kissHardware, kissPing|kissReply)

	errConsole = errors.New("it runs repeater or room server firmware, which cannot serve as a modem: " +
		"flash MeshCore's USB companion firmware (v1.16 or later) or its KISS modem firmware")
	errUnknown = errors.New("no MeshCore firmware answers: check that this is the radio's port, and that it runs " +
		"the USB companion firmware (v1.16 or later; the Bluetooth one is silent on USB) or the KISS modem firmware")
)

// controlLines is the part of a serial port that a TCP stream lacks.
type controlLines interface {
	SetDTR(bool) error
	SetRTS(bool) error
}

// probe finds out which firmware is on a serial line.
//
// Some boards answer only with DTR on, and others only with it off. It comes
// back to on for a board that was still booting at first.
func probe(ctx context.Context, l *line) (firmware, error) {
	var heard []byte
	for _, dtr := range []bool{true, false, true} {
		if port, ok := l.conn.(controlLines); ok {
			setControlLines(port, dtr)
		}
		// A companion that holds half a frame swallows every command until
		// it has been fed the rest.
		for _, filler := range []int{0, maxCompanionBody, 0} {
			if err := l.write(append(make([]byte, filler), probeBytes...)); err != nil {
				return unprobed, err
			}
			if kind, err := listen(ctx, l, &heard); kind != unprobed || err != nil {
				return kind, err
			}
		}
	}
	return unprobed, errUnknown
}

// setControlLines never has RTS on while DTR is off, which resets an ESP32. It
// ignores errors: a port without the lines, such as a pseudo-terminal, works.
func setControlLines(port controlLines, on bool) {
	if on {
		_, _ = port.SetDTR(true), port.SetRTS(true)
	} else {
		_, _ = port.SetRTS(false), port.SetDTR(false)
	}
}

// listen adds to heard until that names a firmware or probeWait has passed.
func listen(ctx context.Context, l *line, heard *[]byte) (firmware, error) {
	for timeout := time.After(probeWait); ; {
		select {
		case <-ctx.Done():
			return unprobed, context.Cause(ctx)
		case <-timeout:
			return unprobed, nil
		case chunk, ok := <-l.chunks:
			if !ok {
				return unprobed, disconnected(l.readErr)
			}
			*heard = append((*heard)[max(len(*heard)-probeMemory, 0):], chunk...)
			if kind, err := identify(*heard); kind != unprobed || err != nil {
				return kind, err
			}
		}
	}
}

func identify(heard []byte) (firmware, error) {
	switch {
	case bytes.Contains(heard, pong):
		return kissFirmware, nil
	case bytes.Contains(heard, probeBytes):
		return unprobed, errConsole
	}
	// Try every start: the port may have opened in the middle of a frame.
	for i, b := range heard {
		if b != fromCompanion {
			continue
		}
		if frame, _ := splitCompanion(heard[i:]); frame != nil && replyDeviceInfo.matches(frame) {
			return companionFirmware, nil
		}
	}
	return unprobed, nil
}
