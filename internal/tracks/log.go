package tracks

// Log holds points in a few bytes each, rounded as the database rounds them.
// The zero value is empty.
type Log struct {
	packer packer
	count  int
}

// Add appends a point, unless no track could hold it.
func (l *Log) Add(p Point) error {
	r, err := newRow(p)
	if err == nil {
		l.packer.add(&r)
		l.count++
	}
	return err
}

// Len returns the number of points.
func (l *Log) Len() int { return l.count }

// Points yields the points in the order in which they were added.
func (l *Log) Points(yield func(Point) bool) {
	for u := (unpacker{data: l.packer.data}); len(u.data) > 0; {
		if r := u.next(); !yield(r.point()) {
			return
		}
	}
}
