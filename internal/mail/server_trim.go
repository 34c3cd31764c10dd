package mail

import "github.com/posse-mesh/posse/internal/sqlfile"

// keepTrimmed applies each new quota to every crew, until the server closes.
func (s *Server) keepTrimmed() {
	for {
		select {
		case <-s.life.Done():
			return
		case <-s.untrimmed:
			for _, crew := range s.allCrews() {
				crew.trim()
			}
		}
	}
}

// trim applies the quota. Members are served between its steps.
func (f *crewFile) trim() {
	for more := true; more; {
		f.mu.Lock()
		if more = f.server.life.Err() == nil && f.open() == nil && f.trimStep(); !more {
			f.closeIfIdle()
		}
		f.mu.Unlock()
	}
}

// trimStep reports whether to go on.
func (f *crewFile) trimStep() bool {
	quota := f.server.currentQuota()
	if quota <= 0 {
		f.dismiss(errOff)
		return false
	}
	if err := f.box.SetQuota(quota); err != nil {
		f.note(err)
		return false
	}
	if !f.box.Over() {
		return false
	}
	err := f.box.Trim()
	if sqlfile.Full(err) { // Compacting may win room for the commit.
		f.log.compact()
		err = f.box.Trim()
	}
	more := err == nil && f.box.Over()
	if !more {
		f.log.compact()
	}
	f.note(err)
	return more
}
