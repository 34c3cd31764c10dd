package lora

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/transport"
)

// transmission is a packet with its time on air.
type transmission struct {
	packet     []byte
	start, end time.Duration
}

func (a transmission) overlaps(b transmission) bool { return a.start < b.end && b.start < a.end }

// burst queues n far frames at once, and returns how they leave.
func (s *station) burst(n int) (sent []transmission) {
	s.out = slices.Repeat([]transport.Frame{far(strings.Repeat("x", 100))}, n)
	for range n {
		packet := s.next(s.now + time.Hour)
		sent = append(sent, transmission{packet, s.now - field.Airtime(len(packet)), s.now})
	}
	return sent
}

func TestHiddenSendersFallOutOfStep(t *testing.T) {
	ann, bob, cat := stations(t)
	// Ann and Cat start together, and cannot hear each other. Bob is between them.
	anns, cats := ann.burst(25), cat.burst(25)
	arrived := func(sent, others []transmission) (n int) {
		for _, a := range sent {
			if !slices.ContainsFunc(others, a.overlaps) {
				n += len(bob.hear(a.packet))
			}
		}
		return n
	}
	assert.GreaterOrEqual(t, arrived(anns, cats)+arrived(cats, anns), 20, "of 50 frames")
}
