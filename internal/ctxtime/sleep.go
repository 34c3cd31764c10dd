// Package ctxtime has a wait that a context can cut short.
package ctxtime

import (
	"context"
	"time"
)

// Sleep waits for d, and reports whether ctx outlasted the wait.
func Sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-time.After(d):
		return true
	case <-ctx.Done():
		return false
	}
}
