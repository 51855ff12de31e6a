package simulate

import "fmt"

// Promise is the number of one of the promises in CONTRIBUTING.md.
type Promise int

// The promises.
const (
	NoSurpriseWipe Promise = iota + 1
	OneHostOneClaim
	PlanOnlyReads
	Converges
	SecretsStayOut
	ErrorsExplain
	SecondPlanIsEmpty
	AnnouncedEraseHappens
	CheckFirst
	OneMistakeOneMember
	NoTenantReadsAnother
	ReportsAreTrue
)

var promiseWords = [...]string{
	"", "no surprise wipe", "one host, one claim", "plan only reads", "apply again and it converges", "secrets stay out",
	"an error explains itself", "a second plan is empty", "an announced erase happens", "check first, then destroy",
	"one mistake costs one member", "no tenant reads another's data", "what the provider reports is so",
}

func (p Promise) String() string { return promiseWords[p] }

// Violation is a broken promise.
type Violation struct {
	Promise Promise
	// Rule names the check, in words that are the same for every history. Shrinking keeps to one rule.
	Rule   string
	Detail string
}

func (v *Violation) Error() string { return fmt.Sprintf("%s: %s: %s", v.Promise, v.Rule, v.Detail) }

// Exception is a case in which no provider could keep a promise. A check that would fail in such a case does not.
type Exception string

// The exceptions. README.md says exactly when each holds.
const (
	byHand           Exception = "a person has destroyed or exposed the data by hand"
	takenTooEarly    Exception = "a claim takes a host after a restore or loss, before any state that knows better has applied"
	staleClaim       Exception = "a stale claim returns to a host, and the operator's state had not seen the later holder"
	blindOperator    Exception = "the operator works on a host after a restore or loss, with a state that had not seen its holder"
	abortUnseen      Exception = "with no history, an abort, a manage and a cleared last_error all come within ten seconds of the last poll"
	erasureForgotten Exception = "a restore or loss has undone Ironic's knowledge of an erase, and the claim's state had none"
	wipedAlready     Exception = "the site's cleaning erases disks that have been wiped and not written since"
	outageForgotten  Exception = "a restore or loss has left Ironic wrong about whether a member serves"
	addressForgotten Exception = "a restore or loss has undone Ironic's knowledge of a system, whose address then goes to another"
	drainForgotten   Exception = "a restore has undone Ironic's knowledge of a claim's drain, and another resource reboots its host first"
	turnLost         Exception = "another tool has removed the mark of an unfinished turn, which alone told of its cordon"
	rescueLeft       Exception = "a rescue is destroyed while its host is detached, and a warning says that the machine stays in it"
	workFound        Exception = "a create stops the deploy ramdisk, or completes the reboot, that an unfinished create has left"
	podsCameLate     Exception = "a Node has joined, or has been given pods by hand, since the plan"
	patchOutlasts    Exception = "Ironic holds a PATCH for as long as an install takes, and then writes the earlier record back"
	operatorsChoice  Exception = "the operator has chosen a cleaning mode that leaves data"
	operatorVouches  Exception = "the operator vouches for the machine behind an address that has been swapped"
)

// Verdict is what a history came to.
type Verdict struct {
	// Violation is the first broken promise, or nil.
	Violation *Violation
	// Excused are the exceptions without which a check would have failed.
	Excused []Exception
	// Requests counts those that the provider has sent.
	Requests int
	Trace    []string
}
