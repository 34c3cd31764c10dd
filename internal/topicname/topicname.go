// Package topicname spells a crew's topic as gossipsub and a hub's operator know it.
package topicname

import (
	"encoding/base32"
	"fmt"
	"strings"

	"github.com/posse-mesh/posse/internal/handover"
)

// The protocol fixes both.
const prefix = "posse-"

var encoding = base32.NewEncoding("abcdefghijklmnopqrstuvwxyz234567").WithPadding(base32.NoPadding)

// Of returns the name of a topic.
func Of(topic handover.Topic) string { return prefix + encoding.EncodeToString(topic[:]) }

// Parse returns the topic that a name spells.
func Parse(name string) (handover.Topic, error) {
	key, err := encoding.DecodeString(strings.TrimPrefix(name, prefix))
	if err != nil || len(key) != len(handover.Topic{}) || name != Of(handover.Topic(key)) {
		return handover.Topic{}, fmt.Errorf("%q is not a crew's topic, which is %q and 52 small letters and digits", name, prefix)
	}
	return handover.Topic(key), nil
}
