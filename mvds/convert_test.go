package mvds

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/posse-mesh/posse/mvds/internal/catalog"
	"github.com/posse-mesh/posse/mvds/internal/exchange"
	"github.com/posse-mesh/posse/mvds/internal/pacing"
	"github.com/posse-mesh/posse/mvds/internal/wire"
)

// The core passes these on by a plain type conversion.
func TestInternalConstantsMatchThePublicOnes(t *testing.T) {
	assert.Equal(t, MaxBody, wire.MaxBody)
	assert.Equal(t, Never, pacing.Never)
	for public, internal := range map[Class]catalog.Class{Normal: catalog.Normal, Urgent: catalog.Urgent, Bulk: catalog.Bulk} {
		assert.EqualValues(t, public, internal)
	}
	for public, internal := range map[Distance]exchange.Distance{Neighbour: exchange.Neighbour, Relayed: exchange.Relayed, Beyond: exchange.Beyond} {
		assert.EqualValues(t, public, internal)
	}
}
