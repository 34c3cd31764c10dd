package crew

// phoneRef names one of a member's phones, by its slot and the end of its tag. Zero is the member itself.
type phoneRef uint32

// The protocol fixes these.
const (
	refTagBits   = 20
	phoneRefBits = 8 + refTagBits
)

func (s *source) ref() phoneRef {
	return phoneRef(s.slot)<<refTagBits | phoneRef(s.tag)%(1<<refTagBits)
}

func (ref phoneRef) slot() Slot { return Slot(ref >> refTagBits) }

// writer is a member or one of its phones, as one end of a message. The member signs for both.
type writer struct {
	*member
	phone phoneRef
}

// writer returns who wrote a message whose count is in sequence. The count names a phone,
// and not the text, since nothing that a person types can reach it.
func (msg message) writer() writer { return writer{msg.author, msg.phone()} }

// source returns the writer's source or, for a phone that we do not know, its member's.
func (w writer) source() *source {
	if s := w.sources[w.phone.slot()]; s != nil && s.described() && s.ref() == w.phone {
		return s
	}
	return w.primary()
}

// listed is false of a phone that has been removed, or that we do not know.
func (w writer) listed() bool { return w.source().ref() == w.phone && !w.source().removed }

// prefix starts each text of a phone's, for the releases that show only who signed it.
func (w writer) prefix() string {
	if s := w.source(); s.slot != 0 {
		return s.name + ": "
	}
	return ""
}

func (r *roster) writerName(w writer) string { return r.label(w.source()) }
