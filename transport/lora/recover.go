package lora

import (
	"context"
	"time"
)

// What a transport with [Config.KeepOnAir] does when it cannot rely on its saved state.

// lostCounter is where we count from once our counter is lost. It is ahead of any
// that years of counting from zero reach.
const lostCounter = 1 << 22

// leap moves our counter past any that a run from the same saved state has used
// before now, given a clock that is right. If instead a later run starts behind us,
// it does so by more than a replay window, and whoever hears it tells it to catch up.
// A node that is heard only through repeaters can lose up to 63 frames that way. Messages are sent again.
func (f *Flood) leap(now time.Time) {
	const window, cycle = 64, 1 << 20 // The cycle is 12 days of seconds.
	f.counter = f.counter.plus(window + int(uint64(now.Unix())%cycle))
}

// leaveReserve takes all the airtime of the last hour as spent, but for what is kept
// for urgent frames. That is saved like any other, so a restart is no way round.
func (t *Transport) leaveReserve() {
	now, b := t.now(), &t.flood.budget
	// However small the reserve, it is good for one packet.
	spent := min(time.Duration(normalCeiling*float64(b.limit)), max(b.limit-t.flood.settings.Airtime(maxPacket), 0))
	b.slots, b.used = []airtimeSlot{{start: now - airtimeSlotLen, end: now, airtime: spent}}, spent
	t.unknownUntil = now + time.Hour
}

// checkDisk finds out whether a run before this one may have left airtime and
// counters unsaved.
func (t *Transport) checkDisk(ctx context.Context) {
	if t.noteSave(t.saver.try(ctx, t.flood.State(t.now()))); t.unsaved != nil {
		t.flood.budget.earnUntil = time.Hour
	}
}

func (t *Transport) noteSave(err error) {
	if err != nil && t.unsaved == nil {
		t.flood.leap(time.Now())
	}
	t.unsaved = err
}
