package libp2p

import (
	"errors"
	"sync"
)

// A seat is a member's place on the topic of one secret.
type seat struct {
	*crew
	sealer *sealer
	packer *packer // nil if we cannot address frames
}

// seats are those that a member has. They trail its keyring, since joining a topic
// blocks and Rekey must not.
type seats struct {
	mu       sync.Mutex
	byKey    map[[32]byte]*seat
	matched  *keyring // the last that they have caught up with
	failing  bool     // a topic could not be joined, and that has been logged
	running  bool     // peers are told of a seat only while Run is there to receive
	browsing sync.WaitGroup
}

// seat returns our seat under a secret of the latest keyring, or nil. It waits for the
// topic to be joined.
func (t *Transport) seat(key [32]byte) *seat {
	t.seats.mu.Lock()
	defer t.seats.mu.Unlock()
	if keys := t.keys.Load(); keys != t.seats.matched && t.node.life.Err() == nil {
		err := t.match(keys)
		if err != nil && !t.seats.failing && t.node.life.Err() == nil {
			t.node.logger.Error("cannot join the topic of one of the crew's secrets; trying again each second", "err", err)
		}
		t.seats.failing = err != nil
	}
	return t.seats.byKey[key]
}

// settle returns once the seats have caught up with the last Rekey.
func (t *Transport) settle() { t.seat(t.keys.Load().current().Key) }

// match takes a seat for each secret, and gives up the rest. It needs the seats' lock.
func (t *Transport) match(keys *keyring) (err error) {
	var topics []string
	for _, secret := range keys.secrets {
		topics = append(topics, Topic(secret.Key))
	}
	t.node.allowed.set(topics)
	for key, s := range t.seats.byKey {
		if _, held := keys.id(key); !held {
			delete(t.seats.byKey, key)
			err = errors.Join(err, t.node.leave(s.crew))
		}
	}
	for _, secret := range keys.secrets {
		err = errors.Join(err, t.sit(secret.Key, secret.Key == keys.current().Key))
	}
	if err == nil {
		t.seats.matched = keys
	}
	return err
}

// sit takes or keeps the seat under a secret.
func (t *Transport) sit(key [32]byte, current bool) error {
	n, s := t.node, t.seats.byKey[key]
	if s == nil {
		s = &seat{sealer: newSealer(key, n.host.ID()), packer: newPacker(key, n.host)}
		var err error
		if s.crew, err = n.join(Topic(key), newReader(key, s.sealer, t.inbox)); err != nil {
			return err
		}
		t.seats.byKey[key] = s
	}
	s.setCurrent(current)
	if !t.seats.running || s.announced {
		return nil
	}
	if err := s.announce(); err != nil {
		return err
	}
	if t.lan {
		t.seats.browsing.Go(func() { n.discover(s.life, lanService(key)) })
	}
	return nil
}

// announceSeats tells peers of our topics, now and from now on.
func (t *Transport) announceSeats() error {
	t.seats.mu.Lock()
	defer t.seats.mu.Unlock()
	if err := t.node.life.Err(); err != nil {
		return err
	}
	t.seats.running = true
	return t.match(t.keys.Load())
}

// leaveSeats gives them all up, once the node's life has ended.
func (t *Transport) leaveSeats() error {
	t.seats.mu.Lock()
	defer t.seats.mu.Unlock()
	for key, s := range t.seats.byKey {
		delete(t.seats.byKey, key)
		_ = t.node.leave(s.crew) // It fails only if the router has stopped.
	}
	return nil
}
