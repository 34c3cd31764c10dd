package crew

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/posse-mesh/posse/mvds"
)

const (
	operationsName = "crew/operations" // in the store's State
	firstOperation = "first"
)

// Operation is one that this member has taken part in. Its messages lie together in the store.
type Operation struct {
	Name  string
	Group mvds.GroupID
	// Its records are those beyond After and up to Last, which is 0 while it is current.
	After, Last mvds.Seq
}

// operations lists those that the store has, oldest first. The last is current.
type operations []Operation

// loadOperations reads the list. A store has none until it has had a second operation.
func loadOperations(store mvds.Store, saved []byte, k Keyring) (operations, error) {
	if saved != nil {
		list, err := decodeGob[operations](saved)
		if err != nil || len(list) == 0 {
			return nil, fmt.Errorf("its list of operations is damaged: %w", cmp.Or(err, errors.New("it is empty")))
		}
		return list, nil
	}
	only := Operation{Name: firstOperation, Group: k.group()}
	for r, err := range store.Scan(0) {
		if err != nil {
			return nil, err
		}
		if r.Message.ID() == r.ID {
			only.Group = r.Group
			break
		}
	}
	if only.Group != k.Origin {
		only.Name = "earlier"
	}
	return operations{only}, nil
}

func (list operations) current() Operation { return list[len(list)-1] }

// find returns the index of the operation with a name, or -1.
func (list operations) find(name string) int {
	return slices.IndexFunc(list, func(o Operation) bool { return fold(o.Name) == fold(name) })
}

// named returns the list with the current operation called as a keyring says. A name that an
// earlier one has is numbered, since a lead need not know them all.
func (list operations) named(k Keyring) operations {
	name := k.Position.Name(k.Secret)
	switch {
	case k.group() != list.current().Group:
		return list
	case k.group() == k.Origin:
		name = firstOperation
	case checkName(name) != nil: // Its handover has yet to arrive, or its lead could not read it.
		name = fmt.Sprint("operation ", int(k.Position.Operation.Number)+1)
	}
	earlier, current := list[:len(list)-1], list.current()
	for n := 1; n == 1 || earlier.find(current.Name) >= 0; n++ {
		current.Name = numbered(name, n)
	}
	return append(slices.Clip(earlier), current)
}

// followedBy returns the list once the current operation has ended at a Seq, and the keyring's has begun.
func (list operations) followedBy(k Keyring, last mvds.Seq) operations {
	list = slices.Clone(list)
	list[len(list)-1].Last = last
	return append(list, Operation{Group: k.group(), After: last}).named(k)
}

// Operations lists those that we have taken part in and not forgotten, oldest first. The last is current.
func (m *Member) Operations() []Operation { return slices.Clone(m.operations) }

// Operation returns the current operation.
func (m *Member) Operation() Operation { return m.operations.current() }

// FindOperation returns the operation with a name.
func (m *Member) FindOperation(name string) (Operation, error) {
	if i := m.operations.find(name); i >= 0 {
		return m.operations[i], nil
	}
	return Operation{}, fmt.Errorf("this node has no operation called %q", name)
}

// UnlistOperation takes a past operation out of [Member.Operations]. Its records are the caller's to delete.
func (m *Member) UnlistOperation(o Operation) {
	m.setOperations(slices.DeleteFunc(slices.Clone(m.operations), func(other Operation) bool { return other.After == o.After && other.Last != 0 }))
}

func (m *Member) setOperations(list operations) {
	if !slices.Equal(list, m.operations) {
		m.operations = list
		m.core.Put(operationsName, encodeGob(list))
	}
}
