package hubstate

import (
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"github.com/posse-mesh/posse/internal/handover"
	"github.com/posse-mesh/posse/internal/topicname"
	"github.com/posse-mesh/posse/internal/wholefile"
)

// suffix ends the name of a follower's file, and gives its version. The file has the
// follower's state in gob, and then the CRC-32 (IEEE) of that.
const suffix = ".v1"

var errChecksum = errors.New("the checksum is wrong")

func path(dir string, configured handover.Topic) string {
	return filepath.Join(dir, topicname.Of(configured)+suffix)
}

// read returns the follower that is saved for a topic, or [fs.ErrNotExist].
func read(dir string, configured handover.Topic) (*follower, error) {
	if dir == "" {
		return nil, fs.ErrNotExist
	}
	data, err := os.ReadFile(path(dir, configured))
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, fs.ErrNotExist
	} else if err != nil {
		return nil, err
	}
	end := len(data) - crc32.Size
	if end <= 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) {
		return nil, errChecksum
	}
	f, err := handover.NewFollower(configured, data[:end])
	if err != nil {
		return nil, err
	}
	return &follower{Follower: f, configured: configured}, nil
}

// stored returns the followers in a directory that can be read.
func stored(dir string) (all []*follower) {
	files, _ := os.ReadDir(dir) // There may be none yet.
	for _, file := range files {
		if topic, err := topicname.Parse(strings.TrimSuffix(file.Name(), suffix)); err == nil {
			if f, err := read(dir, topic); err == nil {
				all = append(all, f)
			}
		}
	}
	return all
}

// write saves a follower so that a power cut leaves its file whole or as it was.
func write(dir string, f *follower) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	state := f.State()
	return wholefile.Write(path(dir, f.configured), binary.BigEndian.AppendUint32(state, crc32.ChecksumIEEE(state)))
}

// setAside makes way for a new file, and returns where the old one has gone.
func setAside(dir string, configured handover.Topic) (string, error) {
	aside := path(dir, configured) + ".damaged"
	return aside, os.Rename(path(dir, configured), aside)
}
