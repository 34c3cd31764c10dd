package web

import "time"

// These turn the node's ways of saying "unknown" into the API's, which is null.

func orNil[T comparable](v T) *T {
	var zero T
	if v == zero {
		return nil
	}
	return &v
}

// utc stops at milliseconds, as some readers of RFC 3339 do.
func utc(t time.Time) *time.Time {
	// JSON has no way to write the other years, and a peer's clock may claim one.
	if t = t.UTC().Truncate(time.Millisecond); t.IsZero() || t.Year() < 1 || t.Year() > 9999 {
		return nil
	}
	return &t
}

func seconds(d *time.Duration) *float64 {
	if d == nil {
		return nil
	}
	return new(float64(d.Milliseconds()) / 1000)
}

func reason(err error) *string {
	if err == nil {
		return nil
	}
	return new(err.Error())
}

// each converts a list. The result is never nil.
func each[A, B any](list []A, convert func(A) B) []B {
	out := make([]B, len(list))
	for i, a := range list {
		out[i] = convert(a)
	}
	return out
}

func orEmpty(list []string) []string { return append([]string{}, list...) }
