package transport

// SecretID is a handler's own name for a secret. The one that a transport was made with is 0.
type SecretID uint32

// Secret is what a transport derives its keys from.
type Secret struct {
	ID  SecretID
	Key [32]byte
}

// Rekeyer is a transport that seals frames under a secret, and can change that while it runs.
type Rekeyer interface {
	// Rekey replaces all the transport's secrets. It never blocks, and may be called at any
	// time, from inside a Handler method too. It holds for every frame pulled after it.
	//
	// A frame leaves under the secret that it names, or is dropped; one that was pulled before
	// may leave under the new secret instead. Under a former secret the transport receives, and
	// sends the frames that are Far. Nothing that arrives there affects what it does under the
	// current one, and a radio passes none of it on. The handler must bear repeats and replays.
	Rekey(current Secret, former ...Secret)
}
