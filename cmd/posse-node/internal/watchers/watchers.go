// Package watchers keeps the read-only links to a node's page. The crew knows nothing of them.
package watchers

import (
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/posse-mesh/posse/internal/wholefile"
)

// Max is the most watchers of one node.
const Max = 64

// The reasons why [List.Add] may refuse.
var (
	ErrTaken = errors.New("there is a watcher of that name already")
	ErrFull  = fmt.Errorf("this node has %d watchers, which is the limit; remove one", Max)
)

// Watcher is one link.
type Watcher struct {
	Name  string `json:"name"`
	Token string `json:"token"`
}

func named(name string) func(Watcher) bool {
	return func(w Watcher) bool { return strings.EqualFold(w.Name, name) }
}

// List is the watchers of one data directory. It is safe for concurrent use.
type List struct {
	path string
	mu   sync.Mutex
	all  []Watcher
}

// Open reads the list. With an error it returns an empty one, which can be used all the same.
// Only the holder of the directory may call it.
func Open(dir string) (*List, error) {
	path := filepath.Join(dir, "watchers.json")
	var all []Watcher
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &all)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return &List{path: path}, fmt.Errorf("%s cannot be read: %w", path, err)
	}
	return &List{path: path, all: all}, nil
}

// All lists them in the order in which they were added.
func (l *List) All() []Watcher {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.all)
}

// Has reports whether a watcher has a name, whatever its case.
func (l *List) Has(name string) bool { return slices.ContainsFunc(l.All(), named(name)) }

// Add makes a watcher, and returns once that is durable.
func (l *List) Add(name string) (Watcher, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	w := Watcher{name, "w-" + rand.Text()}
	switch {
	case slices.ContainsFunc(l.all, named(name)):
		return w, ErrTaken
	case len(l.all) >= Max:
		return w, ErrFull
	}
	return w, l.save(append(slices.Clone(l.all), w))
}

// Remove removes the watcher with a name, and reports whether there was one.
func (l *List) Remove(name string) (found bool, _ error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	rest := slices.DeleteFunc(slices.Clone(l.all), named(name))
	if len(rest) == len(l.all) {
		return false, nil
	}
	return true, l.save(rest)
}

func (l *List) save(all []Watcher) error {
	data, _ := json.Marshal(all) // Strings always encode.
	if err := wholefile.Write(l.path, data); err != nil {
		return err
	}
	l.all = all
	return nil
}
