package watchers

import (
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestGoldenFileOpens(t *testing.T) {
	l, err := Open("testdata")
	require.NoError(t, err)
	assert.Equal(t, []Watcher{{"Command post", "w-AAAAAAAAAAAAAAAAAAAAAAAAAA"}}, l.All())
}

func TestAllThatAreAddedAtOnceAreKeptUpToTheLimit(t *testing.T) {
	dir := t.TempDir()
	l, err := Open(dir)
	require.NoError(t, err)
	var adding sync.WaitGroup
	for i := range Max {
		adding.Go(func() {
			_, err := l.Add(fmt.Sprint(i))
			assert.NoError(t, err)
		})
	}
	adding.Wait()
	_, err = l.Add("one more")
	assert.ErrorIs(t, err, ErrFull)

	again, err := Open(dir)
	require.NoError(t, err)
	assert.Len(t, again.All(), Max)
	assert.Equal(t, l.All(), again.All())
}

func TestADamagedFileIsNamed(t *testing.T) {
	dir := t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(dir, "watchers.json"), []byte(`[{"name": "Wa`), 0o600))
	l, err := Open(dir)
	assert.ErrorContains(t, err, "watchers.json cannot be read")
	assert.Empty(t, l.All())
}
