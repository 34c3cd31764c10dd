package mvds

// Caps on what peers can make us hold. They are our tuning, not the protocol's.
// Nothing is lost at a cap: whoever holds a message offers it again.
const (
	maxPeers        = 2048     // further senders are refused
	maxHearsay      = 1024     // with this many peers, names heard second hand are ignored
	maxUnsaved      = 16384    // arrivals awaiting a commit; further ones are refused
	maxUnsavedBytes = 32 << 20 // the same, by their bodies
	maxQueuedBytes  = 4 << 20  // bodies kept for a lane's pushes; further ones are read back
	maxName         = 64       // bytes in a peer's name; longer ones are refused
	maxWaiting      = 256      // messages that cannot be judged yet; the oldest goes
	maxRemembered   = 4096     // IDs of refused, and of superseded, messages; the oldest goes
	maxAssemblies   = 64       // half-received messages; the oldest goes
	maxLive         = 1024     // live messages queued on a lane; the oldest goes
	maxAlarms       = 64       // urgent messages on their own timers; others wait for a sweep
	maxDigests      = 256      // digests queued on a lane; further ones are dropped

	// maxChores caps, each on its own, a lane's open requests, its queued claims
	// and the messages queued because a peer asked. Further ones are dropped.
	maxChores      = 16384
	maxRadioChores = 256
)

// Flow control.
const (
	window      = 512 << 10 // bytes sent and not yet acked on a lane
	overhead    = 256       // charged to the window for each message, beyond its body
	radioWindow = 20        // messages, on a radio: one frame of offers

	// fewMessages is as many as are offered one by one. More are a backlog,
	// which is compared first and yields to current traffic.
	fewMessages = 8
)
