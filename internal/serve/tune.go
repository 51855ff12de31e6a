// Package serve fits the plugin libraries and the Go runtime to a process that plans thousands of resources.
package serve

import (
	"os"
	"runtime/debug"
	"slices"
	"strings"
)

const (
	// The libraries make megabytes of garbage for each resource, and the live heap is usually tiny. At Go's default of
	// 100 the collector would run for every resource or two.
	gcPercent = 600
	// memoryLimit makes the collector work harder again once the snapshot of a large fleet is live.
	memoryLimit = 200 << 20
)

// Tune spares a large plan the work that nobody sees. It leaves alone whatever the user's environment sets.
func Tune() error {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		debug.SetGCPercent(gcPercent)
		debug.SetMemoryLimit(memoryLimit)
	}

	// terraform-plugin-log defaults to the trace level, so the framework would write lines for every attribute, only for
	// the CLI to parse them and drop them.
	if slices.ContainsFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, "TF_LOG") }) {
		return nil
	}
	for _, name := range []string{"TF_LOG_SDK", "TF_LOG_SDK_PROTO", "TF_LOG_SDK_FRAMEWORK"} {
		if err := os.Setenv(name, "warn"); err != nil {
			return err
		}
	}
	return nil
}
