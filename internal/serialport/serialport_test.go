package serialport

import (
	"io/fs"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestADeniedPortNamesTheGroup(t *testing.T) {
	assert.ErrorContains(t, explain(fs.ErrPermission), "dialout")
}
