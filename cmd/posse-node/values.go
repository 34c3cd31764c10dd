package main

import (
	"bytes"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
)

// The values of flags check themselves as they are read, so that an error names
// the flag or the key of a settings file that it came from.

// size is a number of bytes: none, or at least 1 kB, as anything less has lost its unit.
type size int64

func (s *size) UnmarshalText(text []byte) error {
	n, err := humanize.ParseBytes(string(bytes.TrimSpace(text)))
	tooSmall := n < humanize.KByte && bytes.ContainsAny(text, "123456789")
	if err != nil || tooSmall || n > math.MaxInt64 || bytes.ContainsRune(text, ',') { // ParseBytes takes 1,5 for 15.
		return fmt.Errorf("want a size with its unit, such as 256MiB or 1.5GB and at least 1kB, or 0 for none, not %q", text)
	}
	*s = size(n)
	return nil
}

// duty is a share of an hour. It is typed in percent, and is zero only if it was not.
type duty float64

func (d *duty) UnmarshalText(text []byte) error {
	share, ok := readPercent(text)
	if !ok || share == 0 {
		return fmt.Errorf("want a percentage above 0 and at most 100, such as 10 or 0.1, not %q", text)
	}
	*d = duty(share)
	return nil
}

// chance is from 0 to 1, and is typed in percent.
type chance float64

func (c *chance) UnmarshalText(text []byte) error {
	share, ok := readPercent(text)
	if !ok {
		return fmt.Errorf("want a percentage from 0 to 100, such as 30, not %q", text)
	}
	*c = chance(share)
	return nil
}

func readPercent(text []byte) (share float64, ok bool) {
	percent, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimSuffix(string(text), "%")), 64)
	return percent / 100, err == nil && percent >= 0 && percent <= 100
}

// hopLimit is typed as 0 for never, which [lora.Config] spells -1.
type hopLimit int

func (h *hopLimit) UnmarshalText(text []byte) error {
	err := readInt(h, text, 0, 15)
	if *h == 0 {
		*h = -1
	}
	return err
}

type hashSize int

func (h *hashSize) UnmarshalText(text []byte) error { return readInt(h, text, 1, 3) }

type powerDBm int

func (p *powerDBm) UnmarshalText(text []byte) error { return readInt(p, text, -9, 30) }

func readInt[T ~int](into *T, text []byte, least, most int) error {
	n, err := strconv.Atoi(string(text))
	if err != nil || n < least || n > most {
		return fmt.Errorf("want a whole number from %d to %d, not %q", least, most, text)
	}
	*into = T(n)
	return nil
}

// period is a duration of at least a second. It is zero only if none was given.
type period time.Duration

func (p *period) UnmarshalText(text []byte) error {
	d, err := time.ParseDuration(string(text))
	if err != nil || d < time.Second {
		return fmt.Errorf("want a time of at least 1s, with its unit, such as 30s or 2m, not %q", text)
	}
	*p = period(d)
	return nil
}

// instant is a time with its zone. It is zero only if none was given.
type instant time.Time

func (i *instant) UnmarshalText(text []byte) error {
	t, err := time.Parse(time.RFC3339, strings.ToUpper(strings.Replace(strings.TrimSpace(string(text)), " ", "T", 1)))
	if err != nil || t.IsZero() {
		return fmt.Errorf("want a date, a time and a zone, such as 2026-05-28T14:30:00Z or 2026-05-28T16:30:00+02:00, not %q", text)
	}
	*i = instant(t)
	return nil
}
