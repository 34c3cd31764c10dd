package mail

import "time"

// These are our tuning.
const (
	// leastFree is what we try to leave of the disk. With none, SQLite cannot even delete.
	leastFree = 2 << 20
	// leastSqueeze is what every crew keeps however full the disk is. Something else may
	// have filled it, and then evicting everything would gain nothing.
	leastSqueeze = 256 << 10
	// A squeeze is tightened at most once in squeezeEvery, and lasts for squeezeFor.
	squeezeEvery = time.Second
	squeezeFor   = time.Hour
)

// squeeze is a lower quota that a full disk has forced on all crews.
type squeeze struct {
	quota int64
	since time.Time
}

func (s *Server) currentQuota() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.squeeze.since) < squeezeFor {
		return min(s.quota, s.squeeze.quota)
	}
	return s.quota
}

func (s *Server) nearlyFull() bool {
	free, known := freeBytes(s.dir)
	return known && free < leastFree
}

// makeRoom lowers the quota to below what the largest crew has, so that it is the large
// crews that lose mail, whichever one found the disk full.
func (s *Server) makeRoom() {
	crews, largest := s.allCrews(), int64(0)
	for _, crew := range crews {
		largest = max(largest, crew.bytes.Load())
	}
	quota := max(largest/4*3, leastSqueeze)
	if quota >= largest || !s.tighten(quota) {
		return
	}
	s.logger.Warn("the disk is all but full, so less mail is kept for the next hour", "bytes_a_crew", quota)
	for _, crew := range crews {
		if crew.bytes.Load() > quota {
			crew.trim()
		}
	}
}

func (s *Server) tighten(quota int64) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if time.Since(s.squeeze.since) < squeezeEvery {
		return false
	}
	s.squeeze = squeeze{quota, time.Now()}
	return true
}
