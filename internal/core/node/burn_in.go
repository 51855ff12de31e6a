package node

import (
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// BurnInJob is the test that a job runs.
type BurnInJob struct {
	spec.BurnInTest
	// Digest is the test's, under the trigger that the job was announced for.
	Digest string `json:"digest"`
}

// BurnInResult is the agent's last verdict on one part of the machine.
type BurnInResult struct {
	Part   spec.Part `json:"part"`
	Digest string    `json:"digest"`
	// Seconds is how long the test was to run.
	Seconds int64 `json:"seconds,omitempty"`
	// Failure is the agent's reason. It is empty for a test that has passed.
	Failure string `json:"failure,omitempty"`
}

// BurnInResultOf is the last verdict on the part, or the zero value.
func (p Preparation) BurnInResultOf(part spec.Part) BurnInResult {
	for _, result := range p.BurnInResults {
		if result.Part == part {
			return result
		}
	}
	return BurnInResult{}
}

// WithBurnInResult is the record with this verdict in place of the part's last one.
func (p Preparation) WithBurnInResult(result BurnInResult) Preparation {
	others := slices.DeleteFunc(slices.Clone(p.BurnInResults), func(r BurnInResult) bool { return r.Part == result.Part })
	p.BurnInResults = append(others, result)
	return p
}

// Tested reports whether the part needs no test under the present trigger: it has had one, or is assumed to need none.
func (p Preparation) Tested(part spec.Part) bool {
	digest := p.BurnIn.Digest(part)
	return p.BurnInResultOf(part).Digest == digest || slices.Contains(p.Assumed, digest)
}

// testedDigests has the digest of each declared test that counts as done.
func (p Preparation) testedDigests() (digests []string) {
	for _, test := range p.BurnIn.Tests {
		if p.Tested(test.Part) {
			digests = append(digests, p.BurnIn.Digest(test.Part))
		}
	}
	return digests
}

// AfterDiskTest is the record once a test may have written to the disks. That destroys software RAID, which is then due again.
func (p Preparation) AfterDiskTest() Preparation {
	if p.RAID != nil && p.RAID.BuildsSoftwareRAID() {
		p.Built, p.Assumed = "", spec.Without(p.Assumed, spec.ShortDigest(p.RAID))
	}
	return p
}

// RunsBurnIn reports whether the cleaning under way is a test that the host has asked for.
func (n *Node) RunsBurnIn() bool {
	return n.State == CleanWait && n.CleanWork.BurnIn != "" && n.HostLocked() && n.HostRecord().ReservedFor == JobBurnIn
}

// DueTests are the declared tests that have yet to run. A failure ends the burn-in until its trigger changes. To test again
// at each apply would take hours each time, and would accept a flaky machine at its first lucky run.
func (p Preparation) DueTests() []spec.BurnInTest {
	for _, result := range p.BurnInResults {
		if result.Failure != "" && result.Digest == p.BurnIn.Digest(result.Part) {
			return nil
		}
	}
	return slices.DeleteFunc(slices.Clone(p.BurnIn.Tests), func(test spec.BurnInTest) bool { return p.Tested(test.Part) })
}

// DiskTestDue reports whether a test that writes to all disks has yet to run.
func (p Preparation) DiskTestDue() bool { return spec.BurnIn{Tests: p.DueTests()}.TestsDisks() }

// BurnInAdvice follows the failure of a test.
const BurnInAdvice = "No claim takes the host until that test has passed, even if burn_in is removed. Repair the machine, " +
	"then change burn_in.trigger to test it again."

// BurnInFailure says which tests the machine has failed and not passed since, with the agent's reasons. It is empty if
// there is none.
func (p Preparation) BurnInFailure() string {
	var sentences []string
	for _, result := range p.BurnInResults {
		if result.Failure != "" {
			sentences = append(sentences, "The test of the "+result.Part.Noun()+" failed: "+strings.TrimRight(result.Failure, ". \n")+".")
		}
	}
	return strings.Join(sentences, " ")
}

// burnInConditions is empty for a host that declares no burn-in and has failed none.
func (n *Node) burnInConditions() []Condition {
	const kind = "BurnInPassed"
	p := n.HostRecord().Preparation
	onlyAssumed := func(test spec.BurnInTest) bool {
		return p.BurnInResultOf(test.Part).Digest != p.BurnIn.Digest(test.Part)
	}
	switch failure := p.BurnInFailure(); {
	case failure != "":
		return []Condition{ConditionFalse(kind, "Failed", failure+" "+BurnInAdvice)}
	case len(p.BurnIn.Tests) == 0:
		return nil
	case len(p.DueTests()) > 0:
		return []Condition{ConditionFalse(kind, "Pending", "The burn-in has not ended. It goes on at the first apply that finds the host free.")}
	case slices.ContainsFunc(p.BurnIn.Tests, onlyAssumed):
		return []Condition{ConditionFalse(kind, "NotRun", "burn_in was only recorded when the host was imported, taken over or registered again, and keeps "+
			"no claim off. Change burn_in.trigger to run it.")}
	}
	for _, test := range p.BurnIn.Tests {
		if ran := (spec.BurnInTest{Seconds: p.BurnInResultOf(test.Part).Seconds}); ran.Seconds < test.Seconds {
			return []Condition{ConditionFalse(kind, "RanShorter", fmt.Sprintf("The machine has passed a test of the %s of %s, and burn_in now asks "+
				"for %s. That keeps no claim off. To run the tests again, change burn_in.trigger.", test.Part.Noun(), ran.Duration(), test.Duration()))}
		}
	}
	return []Condition{ConditionTrue(kind, "Passed", "The machine has passed every test of burn_in.")}
}
