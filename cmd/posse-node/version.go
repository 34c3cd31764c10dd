package main

import (
	"runtime"
	"runtime/debug"
)

type versionCmd struct{}

// Run prints the version that Go derives from the commit or the module.
func (versionCmd) Run(c console) error {
	version := "(unknown)"
	if info, ok := debug.ReadBuildInfo(); ok {
		version = info.Main.Version
	}
	return c.print("posse-node %s %s %s/%s", version, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
