package channel

import (
	"crypto/sha256"
	"fmt"
	"math/rand/v2"
)

// Rand returns the random stream that a run's seed gives to one purpose at
// one station. Streams are independent, so that however much one protocol
// draws, the layout and everyone else's draws stay the same.
func Rand(seed uint64, purpose string, station int) *rand.Rand {
	key := sha256.Sum256(fmt.Appendf(nil, "%d %s %d", seed, purpose, station))
	return rand.New(rand.NewChaCha8(key))
}
