package spec

import (
	"fmt"
	"strings"
	"time"
)

// Part is what one test of a burn-in puts under load. The values are part of the stored format.
type Part string

// Parts, in the order in which they are tested.
const (
	CPUPart    Part = "cpu"
	MemoryPart Part = "memory"
	DiskPart   Part = "disk"
)

// BurnIn is the tests that a machine must pass before a claim takes it. Each runs once for each value of Trigger.
type BurnIn struct {
	Tests   []BurnInTest `json:"tests,omitempty"`
	Trigger string       `json:"trigger,omitempty"`
}

// BurnInTest is one of the agent's burn-in steps. The zero value is no test.
type BurnInTest struct {
	Part    Part  `json:"part"`
	Seconds int64 `json:"seconds"`
}

// Duration is how long the agent keeps the load up.
func (t BurnInTest) Duration() time.Duration { return time.Duration(t.Seconds) * time.Second }

// StepName says in messages what the test does.
func (t BurnInTest) StepName() string { return "burn in the " + t.Part.Noun() }

// Noun names the part in a sentence.
func (p Part) Noun() string {
	switch p {
	case CPUPart:
		return "CPUs"
	case DiskPart:
		return "disks"
	}
	return string(p)
}

// Test is the declared test of the part, or the zero value.
func (b BurnIn) Test(part Part) BurnInTest {
	for _, test := range b.Tests {
		if test.Part == part {
			return test
		}
	}
	return BurnInTest{}
}

// TestsDisks reports whether the burn-in writes to the disks.
func (b BurnIn) TestsDisks() bool { return b.Test(DiskPart) != BurnInTest{} }

// Digest stands for the test of the part under the present trigger. It leaves the duration out, so that tuning a duration
// for the next delivery does not test, and erase, the machines of the last one.
func (b BurnIn) Digest(part Part) string {
	return ShortDigest([]string{"burn-in", string(part), b.Trigger})
}

// Digests has the digest of each declared test.
func (b BurnIn) Digests() (digests []string) {
	for _, test := range b.Tests {
		digests = append(digests, b.Digest(test.Part))
	}
	return digests
}

// maxBurnIn is far longer than any acceptance test, and catches a mistaken unit.
const maxBurnIn = 30 * 24 * time.Hour

// ParseBurnInSeconds reads the duration of a test. It refuses zero, which the agent's tools take for no limit.
func ParseBurnInSeconds(text string) (int64, error) {
	duration, err := time.ParseDuration(strings.TrimSpace(text))
	switch {
	case err != nil:
		return 0, fmt.Errorf(`%.80q is not a duration: write one such as "90s", "30m" or "48h"`, text)
	case duration < time.Second || duration > maxBurnIn:
		return 0, fmt.Errorf(`a test must last between "1s" and "%.0fh"; to leave it out, set it to null`, maxBurnIn.Hours())
	}
	return int64(duration.Round(time.Second) / time.Second), nil
}
