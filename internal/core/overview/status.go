package overview

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
)

// Filter chooses nodes. Its zero value chooses all that the provider has a record on.
type Filter struct {
	// Namespace, if set, must be that of the host or of its claim.
	Namespace string
	// Labels may be nil.
	Labels labels.Selector
	// Unmanaged also chooses the nodes that the provider has no record on.
	Unmanaged bool
}

// Chooses reports whether the node passes the filter.
func (f Filter) Chooses(n *node.Node) bool {
	host, _ := n.ID()
	inNamespace := f.Namespace == "" || host.Namespace == f.Namespace || n.HeldBy(f.Namespace) != node.NotHeld
	return (f.Unmanaged || isManaged(n)) && inNamespace && (f.Labels == nil || f.Labels.Matches(labels.Set(n.HostRecord().Labels)))
}

func isManaged(n *node.Node) bool { return n.Host != nil || n.Claim != nil || n.Unreadable != "" }

// Host is how one host stands. A text is empty where there is nothing to say.
type Host struct {
	Host string `json:"host"`
	UUID string `json:"uuid"`
	// State and Status are provisioning_state and operational_status. State is Unmanaged for another tool's node.
	State       node.ProvisioningState `json:"state"`
	Status      node.OperationalStatus `json:"status"`
	IronicState node.State             `json:"ironic_state"`
	Activity    Activity               `json:"activity"`
	// Holder is a claim's id, or another tool's instance UUID.
	Holder        string `json:"holder"`
	HolderManager string `json:"holder_manager"`
	// Power is "on" or "off", and Health "ok", "warning" or "critical". Either may be "unknown".
	Power  string `json:"power"`
	Health string `json:"health"`
	// Disks is "erased", "wiped", "data" or "unknown".
	Disks string `json:"disks"`
	// SkippedDisks describes the disks that "erased" or "wiped" does not cover.
	SkippedDisks []string          `json:"skipped_disks"`
	Labels       map[string]string `json:"labels"`
	// Marks are what somebody has chosen for the host, such as "cordoned". Waits is the work that waits for an apply.
	Marks []string `json:"marks"`
	Waits []string `json:"waits"`
	// Problems are the reasons why the host needs a person.
	Problems []string `json:"problems"`
}

// Unmanaged is the state of a node that the provider has no record on.
const Unmanaged node.ProvisioningState = "unmanaged"

// Unknown stands for a power, health or disks that nothing shows.
const Unknown = "unknown"

// Fleet is how the chosen hosts stand.
type Fleet struct {
	Hosts []Host `json:"hosts"`
	// Unmanaged counts the nodes that were left out only because the provider has no record on them.
	Unmanaged int `json:"unmanaged_nodes"`
}

// NeedsPerson reports whether any host has a problem.
func (f Fleet) NeedsPerson() bool {
	return slices.ContainsFunc(f.Hosts, func(h Host) bool { return len(h.Problems) > 0 })
}

var diskWords = map[node.Disks]string{node.DisksHoldData: "data", node.DisksWiped: "wiped", node.DisksErased: "erased"}

// Describe says how the node stands. installFailure is Ironic's reason for the last failed install, if it is known.
func Describe(n *node.Node, installFailure string, now time.Time) Host {
	if n.Borrowed() {
		n = n.TenantView()
	}
	status := n.Status(installFailure)
	host := Host{
		Host: n.Label(), UUID: n.UUID, State: status.State, Status: status.Operational, IronicState: n.State, Activity: ActivityOf(n),
		Holder: n.Consumer(), HolderManager: n.BoundClaim().Manager,
		Power: Unknown, Health: cmp.Or(strings.ToLower(string(n.Health)), Unknown), Disks: cmp.Or(diskWords[n.Disks()], Unknown),
		SkippedDisks: []string{}, Labels: n.HostRecord().Labels, Marks: marksOf(n), Waits: []string{}, Problems: []string{},
	}
	if n.PowerIsWatched() {
		host.Power = strings.TrimPrefix(string(n.Power), "power ")
	}
	if n.Disks() >= node.DisksWiped {
		host.SkippedDisks = n.SkippedDisks() // a change of skip_disks ends the proof, so these are the ones that the erase left out
	}
	if host.Labels == nil {
		host.Labels = map[string]string{}
	}
	if isManaged(n) {
		host.Waits, host.Problems = waitsOf(n), problemsOf(n, status, now)
	} else {
		host.State = Unmanaged
	}
	return host
}

// phrases collects the texts whose conditions hold.
type phrases []string

func (p *phrases) add(holds bool, text string) {
	if holds && !slices.Contains(*p, text) {
		*p = append(*p, text)
	}
}

func marksOf(n *node.Node) []string {
	marks := phrases{}
	marks.add(n.HostRecord().Cordoned, "cordoned")
	marks.add(n.HostRecord().Standby && n.Custody() == node.Free && n.WaitsInRamdisk(), "on standby")
	marks.add(n.Paused(), "paused")
	marks.add(n.Detached(), "detached")
	marks.add(n.Retired && !n.IsKept(), "retired")
	marks.add(n.Protected, "protected")
	marks.add(n.InRescue(), "in rescue")
	marks.add(len(n.PowerHolds()) > 0, "held off by "+strings.Join(n.PowerHolds(), " and "))
	marks.add(n.HostRecord().Lessee != "", "lent")
	return marks
}

func waitsOf(n *node.Node) []string {
	record, waits := n.HostRecord(), phrases{}
	waits.add(record.Erase.Due != "", "erase")
	waits.add(record.Preparation.RAIDDue(), "RAID")
	waits.add(n.SettingsDue(), "BIOS settings")
	waits.add(len(n.DueComponents()) > 0, "firmware")
	waits.add(len(record.Preparation.DueTests()) > 0, "burn-in")
	waits.add(record.Wiring.Due, "ports")
	waits.add(record.Inspection.Due, "inspection")
	waits.add(len(waits) == 0 && n.Waiting() != "", n.Waiting())
	waits.add(record.Unfinished, "the rest of its enrolment")
	waits.add(n.BoundClaim().Unfinished, "the rest of its claim's create")
	return waits
}

// Section is the hosts that have one value of a label.
type Section struct {
	// Value is nil for the hosts that lack the label.
	Value *string `json:"value"`
	Hosts []Host  `json:"hosts"`
}

// GroupBy divides the hosts by their value of the label. Those that lack it come last.
func GroupBy(hosts []Host, label string) []Section {
	byValue, values, lacking := map[string][]Host{}, []string{}, Section{}
	for _, host := range hosts {
		if value, has := host.Labels[label]; has {
			byValue[value], values = append(byValue[value], host), append(values, value)
		} else {
			lacking.Hosts = append(lacking.Hosts, host)
		}
	}
	slices.SortFunc(values, CompareNames)
	sections := []Section{}
	for _, value := range slices.Compact(values) {
		sections = append(sections, Section{&value, byValue[value]})
	}
	if len(lacking.Hosts) > 0 {
		sections = append(sections, lacking)
	}
	return sections
}

// CompareNames orders names as people count, so that n2 comes before n10.
func CompareNames(a, b string) int {
	number := func(text string) string { return text[:len(text)-len(strings.TrimLeft(text, "0123456789"))] }
	for a != "" && b != "" {
		x, y := number(a), number(b)
		if x == "" || y == "" {
			x, y = a[:1], b[:1]
		}
		if order := cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y)); order != 0 {
			return order
		}
		a, b = a[len(x):], b[len(y):]
	}
	return cmp.Compare(len(a), len(b))
}
