//go:build linux || darwin

package mail

import "syscall"

// freeBytes returns the room on a directory's disk, if that can be told.
func freeBytes(dir string) (uint64, bool) {
	var disk syscall.Statfs_t
	err := syscall.Statfs(dir, &disk)
	return disk.Bavail * uint64(disk.Bsize), err == nil && disk.Blocks > 0
}
