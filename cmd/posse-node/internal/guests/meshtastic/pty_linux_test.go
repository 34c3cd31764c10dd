package meshtastic

import (
	"testing"

	"github.com/creack/pty"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/posse-mesh/posse/bridge"
	"github.com/posse-mesh/posse/internal/guesttest/meshtastictest"
)

func TestOverAPseudoTerminal(t *testing.T) {
	t.Parallel()
	cable, port, err := pty.Open()
	require.NoError(t, err)
	t.Cleanup(func() { port.Close() })
	mesh := meshtastictest.NewMesh(t)
	ann := mesh.Volunteer("Ann", link)
	go mesh.Radio(link).Serve(cable)
	b, h := connected(t, port.Name())

	const text = "a terminal would change \r\n\x03\x11\x7f"
	ann.SendText(text)
	assert.Equal(t, text, await(t, h, 1)[0].Text)
	require.NoError(t, b.Send(t.Context(), bridge.Message{From: "Base", Text: text, To: bridge.Guest{ID: ann.ID()}}))
	assert.Equal(t, []string{"Base (posse): " + text}, ann.Texts())
}
