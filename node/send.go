package node

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"

	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/mvds"
)

// Limits on [Node.Send].
const (
	MaxTextBytes = 1000 // of UTF-8, in one text
	MaxTexts     = 1000 // in one call
)

// Send stores texts for the member, phone or guest with a name or ID or, if to is empty, for the
// whole crew. It returns their IDs once they are durable, and from then on never
// gives them up. If one is refused or the disk fails, none is sent. If ctx ends or
// the node stops first, they may all be.
//
// A direct text is sealed with its recipient's key, so it is refused until
// [Node.Who] lists that member. The two need never be in reach of each other. A text to a phone
// or a guest is sealed with the key of the member who speaks for it, so that member can read it.
//
// A text from or to a phone or a guest has less room: the name of a phone that writes it, and 5 bytes
// to address a phone or a guest, count towards [MaxTextBytes].
func (u user) Send(ctx context.Context, to string, texts ...string) ([]string, error) {
	if err := checkTexts(texts); err != nil {
		return nil, invalid(err)
	}
	var ids []mvds.ID
	err := u.node.commit(ctx, func() (err error) {
		ids, err = u.as.SendAll(to, texts)
		return err
	})
	if err != nil {
		return nil, err
	}
	return idStrings(ids), nil
}

// SendOnce is Send for a caller that may repeat itself, as after a timeout. Given
// a key again, it returns the same IDs and sends nothing. A key is 1 to 128 bytes,
// and the last 256 are remembered, across restarts.
func (u user) SendOnce(ctx context.Context, key, to string, texts ...string) ([]string, error) {
	if key == "" || len(key) > maxKeyBytes {
		return nil, invalid(fmt.Errorf("a key is 1 to %d bytes, not %d", maxKeyBytes, len(key)))
	}
	if err := checkTexts(texts); err != nil {
		return nil, invalid(err)
	}
	var ids []mvds.ID
	n, request := u.node, sha256.Sum256(fmt.Appendf(nil, "%q %q", to, texts))
	err := n.decide(ctx, func() (err error) {
		// The key is saved even if the commit of its texts fails, and then counts for nothing.
		if old, ok := n.sent.find(u.id, key); ok && n.member.Holds(old.IDs[0]) {
			if ids = old.IDs; old.Request != request {
				return fmt.Errorf("the key %q has been used for other texts", key)
			}
			return nil
		}
		if ids, err = u.as.SendAll(to, texts); len(ids) > 0 {
			n.member.Put(n.sent.add(sentKey{User: u.id, Key: key, Request: request, IDs: ids}))
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	return idStrings(ids), nil
}

func idStrings(ids []mvds.ID) []string {
	all := make([]string, len(ids))
	for i, id := range ids {
		all[i] = id.String()
	}
	return all
}

func parseID(id string) (mvds.ID, bool) {
	raw, err := hex.DecodeString(id)
	if err != nil || len(raw) != len(mvds.ID{}) {
		return mvds.ID{}, false
	}
	return mvds.ID(raw), true
}

func checkTexts(texts []string) error {
	if len(texts) > MaxTexts {
		return fmt.Errorf("there are %d texts, and the limit is %d at a time", len(texts), MaxTexts)
	}
	for i, text := range texts {
		if err := crew.CheckText(text); err != nil && len(texts) > 1 {
			return fmt.Errorf("text %d: %w", i+1, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}
