package main

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInviteSaysThatATopicTakesNoOptions(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.do("init", "--name", "Ann")
	assert.Empty(t, u.told("invite", "--topic"))
	topic := u.do("invite", "--topic")
	for _, option := range []string{
		"--lora=us", "--region=alps", "--path-hash-size=2",
		"--hub=/ip4/127.0.0.1/tcp/4001/p2p/12D3KooWD3eckifWpRn9wQpMG9R9hX3sD158z7EqHWmweQAJU5SA",
	} {
		assert.Equal(t, topic, u.do("invite", "--topic", option))
		assert.Contains(t, u.told("invite", "--topic", option), "no effect")
		assert.Empty(t, u.told("invite", option))
	}
}
