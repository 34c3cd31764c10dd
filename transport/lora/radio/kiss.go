package radio

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/posse-mesh/posse/transport/lora/meshcore"
)

// Kinds of KISS frame.
const (
	kissData        = 0x00
	kissTxDelay     = 0x01
	kissPersistence = 0x02
	kissSlotTime    = 0x03
	kissHardware    = 0x06
)

// First bytes of a hardware frame.
const (
	kissSetRadio = 0x09
	kissSetPower = 0x0a
	kissGetRadio = 0x0b
	kissGetBoard = 0x16
	kissPing     = 0x17
	kissReply    = 0x80 // added to a query
	kissOK       = 0xf0
	kissError    = 0xf1
	kissTxDone   = 0xf8
)

// kissTxBusy is an error that answers no question: it is raised unprompted
// when the modem's output overflows.
const kissTxBusy = 7

var errRefused = errors.New("the radio refused a command")

// kiss drives the KISS modem firmware, which forgets its settings at each boot
// and would then transmit on a European frequency wherever it is.
type kiss struct {
	line *line
	cfg  Config
	// readsBack says that the modem reports its settings, which is how a
	// reboot shows. One that does not is given them at every check.
	readsBack bool
	// txDone is the report on the packet being sent, once it has come.
	txDone []byte
}

func newKISS(l *line, cfg Config, heard func(packet []byte)) *kiss {
	k := &kiss{line: l, cfg: cfg}
	l.split = splitKISS
	l.notice = func(frame []byte) {
		if frame[0] == kissData && k.accepts(frame[1:]) == nil {
			heard(frame[1:])
		} else if isTxDone(frame) {
			k.txDone = frame
		}
	}
	return k
}

func isTxDone(frame []byte) bool {
	return len(frame) > 2 && frame[0] == kissHardware && frame[1] == kissTxDone
}

func (k *kiss) inspect(ctx context.Context) (Info, error) {
	if k.cfg.Settings == (meshcore.Settings{}) {
		return Info{}, errNoSettings
	}
	if _, err := k.ask(ctx, tries, kissPing|kissReply, kissPing); err != nil {
		return Info{}, err
	}
	info := Info{Firmware: "KISS modem", Settings: k.cfg.Settings, PowerDBm: k.cfg.PowerDBm}
	// We can do without this answer, and without the one that setUp reads back. A
	// line that has died meanwhile shows as soon as it is read.
	if board, _ := k.ask(ctx, 1, kissGetBoard|kissReply, kissGetBoard); text(board) != "" {
		info.Firmware += " on " + text(board)
	}
	return info, ctx.Err()
}

func (k *kiss) setUp(ctx context.Context, _ *Info) error {
	if err := k.tune(ctx); err != nil {
		return err
	}
	settings, _ := k.ask(ctx, 1, kissGetRadio|kissReply, kissGetRadio)
	k.readsBack = bytes.Equal(settings, k.settings())
	return ctx.Err()
}

func (k *kiss) settings() []byte {
	s := k.cfg.Settings
	b := binary.LittleEndian.AppendUint32(nil, s.FrequencyHz)
	return append(binary.LittleEndian.AppendUint32(b, s.BandwidthHz), s.SF, s.CR)
}

// tune gives the modem all its settings. Those that check reads back go last,
// so that they vouch for the rest.
func (k *kiss) tune(ctx context.Context) error {
	// The modem does not listen during TXDELAY, so any delay invites a
	// collision. A slot is long enough to notice another's preamble.
	const tick = 10 * time.Millisecond
	slot := min(max((3*k.cfg.Settings.Symbol()+tick/2)/tick, 1), 255)
	access := slices.Concat(kissFrame(kissTxDelay, 0), kissFrame(kissPersistence, 63), kissFrame(kissSlotTime, byte(slot)))
	if err := k.line.write(access); err != nil {
		return err
	}
	if k.cfg.PowerDBm != nil {
		if _, err := k.ask(ctx, tries, kissOK, kissSetPower, byte(*k.cfg.PowerDBm)); err != nil {
			return fmt.Errorf("setting the transmit power: %w", err)
		}
	}
	if _, err := k.ask(ctx, tries, kissOK, append([]byte{kissSetRadio}, k.settings()...)...); err != nil {
		return fmt.Errorf("giving the LoRa settings: %w", err)
	}
	return nil
}

func (k *kiss) check(ctx context.Context) error {
	if k.readsBack {
		settings, err := k.ask(ctx, tries, kissGetRadio|kissReply, kissGetRadio)
		if err != nil || bytes.Equal(settings, k.settings()) {
			return err
		}
	}
	return k.tune(ctx)
}

func (*kiss) accepts(packet []byte) error {
	if len(packet) == 0 || len(packet) > meshcore.MaxPacket {
		return fmt.Errorf("a packet of %d bytes; a KISS modem takes 1 to %d", len(packet), meshcore.MaxPacket)
	}
	return nil
}

func (k *kiss) send(ctx context.Context, packet []byte) error {
	if err := k.check(ctx); err != nil {
		return err
	}
	k.txDone = nil
	if err := k.line.write(kissFrame(kissData, packet...)); err != nil {
		return err
	}
	// On a busy channel the modem waits for one and a half of the longest
	// packet, and perhaps several times. That can take minutes at slow
	// settings, so meanwhile it has to show that it is alive.
	limit := 2*heartbeat + 5*k.cfg.Settings.Airtime(meshcore.MaxPacket)
	for start := time.Now(); k.txDone == nil; {
		if time.Since(start) > limit {
			return errors.New("the radio never reported a packet as sent")
		}
		report, err := k.line.await(ctx, heartbeat, isTxDone)
		if report == nil && err == nil {
			_, err = k.ask(ctx, tries, kissPing|kissReply, kissPing)
		}
		if err != nil {
			return err
		}
	}
	if k.txDone[2] == 0 {
		return errors.New("the radio failed to transmit")
	}
	return nil
}

// ask sends a hardware command up to n times, and returns what follows the
// first byte of its reply.
func (k *kiss) ask(ctx context.Context, n int, reply byte, command ...byte) ([]byte, error) {
	frame, err := k.line.ask(ctx, n, kissFrame(kissHardware, command...), func(f []byte) bool {
		return len(f) > 1 && f[0] == kissHardware && (f[1] == reply || f[1] == kissError && len(f) > 2 && f[2] != kissTxBusy)
	})
	if err != nil {
		return nil, err
	}
	if frame[1] == kissError {
		return nil, fmt.Errorf("%w with error %d", errRefused, frame[2])
	}
	return frame[2:], nil
}
