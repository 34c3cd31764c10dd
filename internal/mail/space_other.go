//go:build !linux && !darwin

package mail

func freeBytes(string) (uint64, bool) { return 0, false }
