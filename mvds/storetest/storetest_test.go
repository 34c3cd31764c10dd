package storetest_test

import (
	"testing"

	"github.com/posse-mesh/posse/mvds"
	"github.com/posse-mesh/posse/mvds/storetest"
)

func TestMemoryStore(t *testing.T) {
	storetest.Run(t, func(*testing.T) (mvds.Store, func() mvds.Store) {
		return new(mvds.MemoryStore), nil
	})
}
