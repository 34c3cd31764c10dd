package wire

import "bytes"

// Fragment is one piece of a record that is too long for a frame.
type Fragment struct {
	Group        GroupID // only [Compact] sends it
	ID           ID      // only its ShortID is sent
	Index, Count uint16
	Data         []byte
	// Once says that the record is not a stored message, so a lost fragment
	// cannot be requested. Only [RFC] cuts such records.
	Once bool
}

// Cutting is a record cut into fragments. Every holder on a link cuts at the same
// places, so fragments add up across retries and senders.
type Cutting struct {
	head    Fragment // what its fragments have in common
	content []byte
	each    int // bytes in each fragment but the last
}

func cut(head Fragment, content []byte, each int) *Cutting {
	head.Count = uint16(ceilDiv(len(content), each))
	return &Cutting{head, content, each}
}

func ceilDiv(a, b int) int { return (a + b - 1) / b }

// Count returns how many fragments there are.
func (c *Cutting) Count() int { return int(c.head.Count) }

// Fragment returns one of them.
func (c *Cutting) Fragment(index int) Fragment {
	f, rest := c.head, c.content[index*c.each:]
	f.Index, f.Data = uint16(index), rest[:min(len(rest), c.each)]
	return f
}

// Assembly gathers the fragments of one record.
type Assembly struct {
	parts   [][]byte
	missing Parts
}

// NewAssembly returns an assembly that lacks all of count fragments.
func NewAssembly(count int) Assembly { return Assembly{make([][]byte, count), AllParts(count)} }

// Count returns how many fragments make the record.
func (a *Assembly) Count() int { return len(a.parts) }

// Add keeps a fragment, whose Count must be the assembly's.
func (a *Assembly) Add(f Fragment) {
	a.parts[f.Index] = f.Data
	a.missing.Remove(int(f.Index))
}

// Missing returns the fragments that have not been added. The caller must not change them.
func (a *Assembly) Missing() Parts { return a.missing }

// Content joins the fragments, for [Codec.Join].
func (a *Assembly) Content() []byte { return bytes.Join(a.parts, nil) }
