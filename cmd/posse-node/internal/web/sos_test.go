package web

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/node"
)

func TestWhoeverHasAnsweredACallIsNotMissing(t *testing.T) {
	call := callOf(&node.SOS{AnsweredBy: []string{"Ana"}, HeldBy: []string{"Bo"}, Missing: []string{"Ana", "Cy"}})
	assert.Equal(t, []string{"Ana", "Bo"}, call.HeldBy)
	assert.Equal(t, []string{"Cy"}, call.Missing)
}
