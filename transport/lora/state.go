package lora

import (
	"errors"
	"fmt"
	"time"

	"golang.org/x/crypto/cryptobyte"
)

const stateVersion = 1

// State returns what must outlive a restart: our counter, the airtime spent in
// the last hour, and the replay windows. Save it before each transmission.
func (f *Flood) State(now time.Duration) []byte {
	f.budget.expire(now)
	var b cryptobyte.Builder
	b.AddUint8(stateVersion)
	b.AddUint24(uint32(f.counter))
	b.AddUint8LengthPrefixed(func(b *cryptobyte.Builder) { b.AddBytes([]byte(f.self)) })
	b.AddUint16LengthPrefixed(func(b *cryptobyte.Builder) {
		for _, s := range f.budget.slots {
			b.AddUint16(uint16(max(now-s.end, 0) / time.Second))
			b.AddUint32(uint32((s.airtime + time.Microsecond - 1) / time.Microsecond))
		}
	})
	for _, sender := range f.windows.Keys() {
		w, _ := f.windows.Peek(sender)
		b.AddBytes(sender[:])
		b.AddUint24(uint32(w.top))
		b.AddUint64(w.used)
	}
	return b.BytesOrPanic()
}

// restore reads a State as of time zero. No clock can be trusted to say how
// long we were off, so it counts as no time at all.
func (f *Flood) restore(state []byte) error {
	// The modem may have sent its last packet some while after we stopped.
	const straggle = 10 * time.Second

	s := cryptobyte.String(state)
	var version uint8
	var self, slots cryptobyte.String
	if s.ReadUint8(&version) && version != stateVersion {
		return fmt.Errorf("lora: the saved state has format %d, and this version reads %d", version, stateVersion)
	}
	ok := s.ReadUint24((*uint32)(&f.counter)) && s.ReadUint8LengthPrefixed(&self) && s.ReadUint16LengthPrefixed(&slots)
	f.rename(string(self))
	for ok && !slots.Empty() {
		var age uint16
		var micros uint32
		ok = slots.ReadUint16(&age) && slots.ReadUint32(&micros)
		end, airtime := -time.Duration(age)*time.Second, time.Duration(micros)*time.Microsecond
		f.budget.slots = append(f.budget.slots, airtimeSlot{start: -airtimeSlotLen, end: end, airtime: airtime})
		f.budget.used += airtime
	}
	// Restarts add slots without time passing. Merging the oldest only errs on
	// the side of the law.
	for b := &f.budget; len(b.slots) > maxAirtimeSlots; b.slots = b.slots[1:] {
		b.slots[1].airtime, b.slots[1].end = b.slots[1].airtime+b.slots[0].airtime, max(b.slots[1].end, b.slots[0].end)
	}
	f.budget.ended(straggle)
	for ok && !s.Empty() {
		var sender name
		var w window
		ok = s.CopyBytes(sender[:]) && s.ReadUint24((*uint32)(&w.top)) && s.ReadUint64(&w.used)
		f.windows.Add(sender, &w)
	}
	if !ok {
		return errors.New("lora: the saved state is damaged")
	}
	return nil
}
