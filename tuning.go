package main

import (
	"os"
	"slices"
	"strings"
)

// headroom is never touched, so it takes no memory itself. It lets this much more garbage gather between collections:
// the plugin framework makes megabytes of it for each resource, and the live heap is tiny.
var headroom []byte //nolint:unused // it only has to stay reachable

// tune spares a large plan the work that nobody sees.
func tune() error {
	headroom = make([]byte, 16<<20)

	// By default the framework traces every attribute, only for the CLI to parse the lines and drop them.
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
