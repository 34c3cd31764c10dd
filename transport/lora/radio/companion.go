package radio

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// The commands that we send. None touches the owner's channels, contacts or
// waiting messages.
const (
	cmdAppStart    = 0x01
	cmdSetRadio    = 0x0b
	cmdSetPower    = 0x0c
	cmdDeviceQuery = 0x16
	cmdGetStats    = 0x38
	cmdGetScope    = 0x40
	cmdSendRaw     = 0x41
)

// reply is a kind of frame from a companion, and the least that one holds.
type reply struct {
	code byte
	size int
}

func (r reply) matches(frame []byte) bool { return frame[0] == r.code && len(frame) >= r.size }

var (
	replyOK         = reply{0x00, 1}
	replyError      = reply{0x01, 2}
	replySelfInfo   = reply{0x05, 58}
	replyDeviceInfo = reply{0x0d, 2}
	replyStats      = reply{0x18, 11}
	replyScope      = reply{0x1c, 1}
	pushPacket      = reply{0x88, 4}
)

// deviceQuery asks for the device's description, in protocol version 3.
var deviceQuery = []byte{cmdDeviceQuery, 3}

const (
	// rawLevel is the protocol level of v1.16, the first to send raw packets.
	rawLevel = 13
	// maxRawPacket is what fits a frame. Over serial the firmware would cut a
	// longer packet short, and transmit the stump.
	maxRawPacket = maxCompanionBody - 2
	// queuePoll is how often a companion is asked whether a packet still waits.
	queuePoll = 100 * time.Millisecond
)

// companion drives the companion firmware in raw mode. That firmware saves its
// settings, so a reboot needs no remedy.
type companion struct {
	line     *line
	cfg      Config
	settings meshcore.Settings
}

func newCompanion(l *line, cfg Config, heard func(packet []byte)) *companion {
	l.split = splitCompanion
	l.notice = func(frame []byte) {
		if pushPacket.matches(frame) {
			heard(frame[3:]) // After SNR and RSSI.
		}
	}
	return &companion{line: l, cfg: cfg}
}

func (c *companion) inspect(ctx context.Context) (Info, error) {
	device, err := c.ask(ctx, tries, replyDeviceInfo, deviceQuery...)
	if err != nil {
		return Info{}, err
	}
	name := "companion"
	if len(device) >= 80 {
		name += " " + text(device[60:80]) + " on " + text(device[20:60])
	}
	if device[1] < rawLevel {
		return Info{}, fmt.Errorf("its firmware (%s) is too old: flash MeshCore's companion firmware v1.16 or later, or its KISS modem firmware", name)
	}
	self, err := c.ask(ctx, tries, replySelfInfo, append([]byte{cmdAppStart, 0, 0, 0, 0, 0, 0, 0}, "posse"...)...)
	if err != nil {
		return Info{}, err
	}
	info := Info{Firmware: name, Companion: true, PowerDBm: new(int(int8(self[2]))), Settings: meshcore.Settings{
		FrequencyHz: binary.LittleEndian.Uint32(self[48:]) * 1000,
		BandwidthHz: binary.LittleEndian.Uint32(self[52:]),
		SF:          self[56],
		CR:          self[57],
	}}
	if want, mostDBm := c.cfg.PowerDBm, int(int8(self[3])); want != nil && *want != *info.PowerDBm && *want > mostDBm {
		return Info{}, fmt.Errorf("this board transmits at %d dBm at most, not %d", mostDBm, *want)
	}
	c.settings = cmp.Or(c.cfg.Settings, info.Settings)
	c.settings.FrequencyHz -= c.settings.FrequencyHz % 1000 // A companion counts in kHz.
	if err := c.settings.Validate(); err != nil {
		return Info{}, fmt.Errorf("its own LoRa settings cannot be used, so give others with --lora: %w", err)
	}
	// We can do without this answer.
	if scope, _ := c.ask(ctx, 1, replyScope, cmdGetScope); len(scope) >= 32 {
		info.Region = text(scope[1:32])
	}
	return info, ctx.Err()
}

// setUp writes only what changes, since each write wears the flash. The firmware turns
// its client repeat off when it is given LoRa settings.
func (c *companion) setUp(ctx context.Context, info *Info) error {
	if want := c.cfg.PowerDBm; want != nil && *want != *info.PowerDBm {
		if _, err := c.ask(ctx, tries, replyOK, cmdSetPower, byte(*want)); err != nil {
			return fmt.Errorf("setting the transmit power: %w", err)
		}
		info.PowerDBm = want
	}
	if want := c.settings; want != info.Settings {
		command := binary.LittleEndian.AppendUint32([]byte{cmdSetRadio}, want.FrequencyHz/1000)
		command = append(binary.LittleEndian.AppendUint32(command, want.BandwidthHz), want.SF, want.CR)
		if _, err := c.ask(ctx, tries, replyOK, command...); err != nil {
			return fmt.Errorf("giving the LoRa settings: %w", err)
		}
		info.Settings = want
	}
	return nil
}

func (c *companion) check(ctx context.Context) error {
	_, err := c.queued(ctx)
	return err
}

func (*companion) accepts(packet []byte) error {
	if len(packet) > maxRawPacket {
		return fmt.Errorf("a packet of %d bytes; a companion takes %d", len(packet), maxRawPacket)
	}
	_, err := meshcore.Parse(packet)
	return err
}

// send has no report to wait for, so it watches the queue. A packet leaves that
// as its transmission starts.
func (c *companion) send(ctx context.Context, packet []byte) error {
	// An earlier connection may have left a packet behind.
	if err := c.drain(ctx); err != nil {
		return err
	}
	const priority = 1 // That of the firmware's own floods.
	// One try: if only the answer were lost, a second would transmit twice.
	if _, err := c.ask(ctx, 1, replyOK, append([]byte{cmdSendRaw, priority}, packet...)...); err != nil {
		return err
	}
	if err := c.drain(ctx); err != nil {
		return err
	}
	return c.line.sleep(ctx, c.settings.Airtime(len(packet)))
}

// drain waits until the queue is empty. It has no limit, because a companion
// may hold a packet back for minutes to keep its owner's airtime budget.
func (c *companion) drain(ctx context.Context) error {
	for {
		if n, err := c.queued(ctx); n == 0 || err != nil {
			return err
		}
		if err := c.line.sleep(ctx, queuePoll); err != nil {
			return err
		}
	}
}

// queued is how many packets wait to be sent, or 0 if the radio will not say.
func (c *companion) queued(ctx context.Context) (int, error) {
	stats, err := c.ask(ctx, tries, replyStats, cmdGetStats, 0)
	if errors.Is(err, errRefused) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	return int(stats[10]), nil
}

// ask sends a command up to n times, and returns the whole reply.
func (c *companion) ask(ctx context.Context, n int, want reply, command ...byte) ([]byte, error) {
	frame, err := c.line.ask(ctx, n, companionFrame(command...), func(f []byte) bool {
		return want.matches(f) || replyError.matches(f)
	})
	if err == nil && replyError.matches(frame) {
		return nil, fmt.Errorf("%w with error %d", errRefused, frame[1])
	}
	return frame, err
}
