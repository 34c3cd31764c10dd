package pacing

const (
	// Window is the most that a session may have sent and not yet had acked,
	// in the units of [Rules.Cost].
	Window = 512 << 10
	// RadioWindow is how many messages fill the window on a radio: one frame of offers.
	RadioWindow = 20
	// FewMessages is as many as are offered one by one. More are a backlog,
	// which is compared first and yields to current traffic.
	FewMessages = 8
)

// Cost returns how much of the [Window] a message takes.
func (r Rules) Cost(bodyBytes int) int {
	const overheadBytes = 256
	if r == Radio {
		return (Window + RadioWindow - 1) / RadioWindow
	}
	return bodyBytes + overheadBytes
}
