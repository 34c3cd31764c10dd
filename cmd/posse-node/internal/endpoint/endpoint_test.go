package endpoint

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestTokenLasts(t *testing.T) {
	dir := t.TempDir()
	first, err := Node.Token(dir)
	require.NoError(t, err)
	again, err := Node.Token(dir)
	require.NoError(t, err)
	other, err := Node.Token(t.TempDir())
	require.NoError(t, err)
	assert.Equal(t, first, again)
	assert.NotEqual(t, first, other)
}

func TestNothingGoesToTheNextOwnerOfThePort(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { requests.Add(1) }))
	defer server.Close()
	dir, addr := t.TempDir(), server.Listener.Addr().String()
	_, err := Node.Find(dir)
	require.ErrorIs(t, err, ErrStopped)

	token, err := Node.Token(dir)
	require.NoError(t, err)
	withdraw, err := Node.Publish(dir, addr)
	require.NoError(t, err)
	found, err := Node.Find(dir)
	require.NoError(t, err)
	assert.Equal(t, token, found.Token)
	_, err = Hub.Find(dir)
	require.ErrorIs(t, err, ErrStopped)
	get := func() error {
		resp, err := found.Client.Get(found.URL)
		if err == nil {
			resp.Body.Close()
		}
		return err
	}
	require.NoError(t, get())

	// As after a kill: the address is still there, and something answers at it.
	require.NoError(t, withdraw())
	require.NoError(t, write(dir, Node.addrFile, addr))
	_, err = Node.Find(dir)
	assert.ErrorIs(t, err, ErrStopped)
	assert.ErrorIs(t, get(), ErrStopped)
	assert.EqualValues(t, 1, requests.Load())
}
