package simulate

import (
	"context"
	"errors"
	"math/rand/v2"
	"net/http"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/kubernetes"
)

// durations are far shorter than a real machine's, since the cost of a history is in its polls.
var durations = datacenter.Durations{
	Conductor: 30 * time.Millisecond, Boot: 150 * time.Millisecond, Shutdown: 60 * time.Millisecond,
	FullErase: 250 * time.Millisecond, Write: 120 * time.Millisecond, Step: 60 * time.Millisecond,
	Heartbeat: time.Second, Timeout: 20 * time.Second, PowerSync: 7 * time.Second,
}

// tenantsTag is the value that a running system gives to a BIOS setting.
const tenantsTag = "tenant"

// startUp is how long a system takes from power-on until it answers.
const startUp = 700 * time.Millisecond

// model is the Site that package datacenter simulates.
type model struct {
	*datacenter.Datacenter
	profile  datacenter.Profile
	machines map[string]*datacenter.Machine
	logins   map[string]BMC
	// forbidsDisabling says that only operators may turn the site's cleaning off.
	forbidsDisabling bool
	backup           *datacenter.Backup
	// swapped has the pairs of machines whose addresses have been exchanged, in that order.
	swapped [][2]*datacenter.Machine
	// detached has the machines whose hosts an operator has detached. The judge keeps it up to date.
	detached map[string]bool
	clusters *clusters

	mu     sync.Mutex
	images map[string]spec.Workload
}

func newModel(scenario Scenario) *model {
	site := scenario.Site
	config := datacenter.Config{
		Rand: rand.New(rand.NewPCG(uint64(site.number("seed", 0)), 0)), Durations: durations, ForbidDisablingCleaning: site.yes("forbid-disabling"),
		IsAdministrator: func(caller string) bool { return strings.HasPrefix(caller, operator) },
		Profile:         datacenter.Profile{NoHistory: site["history"] == "no", FastTrack: site.yes("fast-track")},
	}
	if site["profile"] == "metal3" {
		config.Profile = datacenter.Metal3()
	}
	if site.yes("forbid-wipe-step") {
		config.DisallowedDeploySteps = []string{"deploy.erase_devices_metadata"}
	}
	config.Profile.AcceptsPowerChanges = site.yes("accepts-power")
	m := &model{
		Datacenter: datacenter.New(config), profile: config.Profile, forbidsDisabling: config.ForbidDisablingCleaning,
		machines: map[string]*datacenter.Machine{}, logins: map[string]BMC{}, detached: map[string]bool{}, images: map[string]spec.Workload{},
	}
	m.clusters = newClusters(m.Datacenter, nodeMatch(site["kubernetes"]))
	for _, name := range scenario.Machines() {
		machine := m.AddMachine(name, disksOf(site["disks"])...)
		disks := machine.Disks()
		m.machines[name] = machine
		m.logins[name] = BMC{machine.BMCAddress(), datacenter.Username, datacenter.Password, machine.MACs[0], [2]string{disks[0].Serial, disks[1].Serial}}
	}
	return m
}

// disksOf is the disks of a machine. The first is the one that Ironic's agent should choose with no hints.
func disksOf(layout string) []datacenter.Disk {
	switch layout {
	case "equal":
		return []datacenter.Disk{{GiB: 240}, {GiB: 240}}
	case "many":
		// That is more than a host's record has room for, and the system disk may be among those that are left out.
		return append([]datacenter.Disk{{GiB: 240}}, slices.Repeat([]datacenter.Disk{{GiB: 2000, Rotational: true}}, 90)...)
	}
	return nil
}

func (m *model) Endpoint() string        { return datacenter.Endpoint }
func (m *model) Prefix() string          { return "" }
func (m *model) BMC(machine string) BMC  { return m.logins[machine] }
func (m *model) Patience() time.Duration { return 3 * time.Minute }

// Send lets time pass between the two halves of a PATCH, in which another request's change can be lost.
func (m *model) Send(caller string, request *http.Request, pause Pause) (*http.Response, error) {
	if cluster := m.clusters.addressedBy(request); cluster != nil {
		return cluster.Serve(caller, request)
	}
	exchange, err := m.Begin(caller, request)
	if err != nil {
		return nil, err
	}
	if request.Method == http.MethodPatch {
		pause()
	}
	return exchange.Finish(), nil
}

// Image gives each disk image's URL a signature, which is a secret.
func (m *model) Image(name string) spec.Workload {
	m.mu.Lock()
	defer m.mu.Unlock()
	if workload, served := m.images[name]; served {
		return workload
	}
	add := m.AddImage
	switch name {
	case MissingImage:
		add = m.AddMissingImage
	case CorruptImage, CorruptQCOW2:
		add = m.AddCorruptImage
	}
	image := add(name)
	workload := spec.Workload{URL: image.URL + "?signature=" + secretWord, Checksum: image.Digest}
	if path.Ext(name) == ".iso" {
		workload = spec.Workload{URL: image.URL, Format: spec.LiveISO}
	}
	m.images[name] = workload
	return workload
}

func imageName(url string) string {
	url, _, _ = strings.Cut(url, "?")
	return path.Base(url)
}

func (m *model) Firmware(version string) string { return m.AddFirmware("bios", version).URL }

func (m *model) Probe(userData string) error {
	for _, machine := range m.Machines() {
		running := machine.State().Running
		if system := running.System; system != nil && system.UserData == userData && imageName(system.ImageURL) != HangingImage &&
			time.Since(running.Since) >= startUp {
			return nil
		}
	}
	return errors.New("connection refused")
}

func (m *model) Look(machine string) Sight {
	state := m.machines[machine].State()
	sight := Sight{On: state.On}
	for _, disk := range state.Disks {
		if disk.System != nil {
			sight.Image = imageName(disk.System.ImageURL)
		}
		for _, mark := range disk.Owners {
			sight.Data = append(sight.Data, ownerOfMark(mark))
		}
	}
	slices.Sort(sight.Data)
	sight.Data = slices.Compact(sight.Data)
	return sight
}

func (m *model) Disturb(_ context.Context, step Step) error {
	worldVerbs[step.Verb](m, m.machines[step.Target], step)
	return nil
}

// worldVerbs are what happens behind Ironic's back. machine is nil for a step that has no target.
var worldVerbs = map[string]func(m *model, machine *datacenter.Machine, step Step){
	"kill-bmc": func(_ *model, machine *datacenter.Machine, _ Step) { machine.KillBMC() },
	"mend":     func(_ *model, machine *datacenter.Machine, _ Step) { machine.Mend() },
	"fail": func(_ *model, machine *datacenter.Machine, s Step) {
		machine.FailNext(datacenter.Work(s.Arguments["work"]))
	},
	"stall": func(_ *model, machine *datacenter.Machine, s Step) {
		machine.StallNext(datacenter.Work(s.Arguments["work"]))
	},
	"power-off": func(_ *model, machine *datacenter.Machine, _ Step) { machine.SetPower(false) },
	"power-on":  func(_ *model, machine *datacenter.Machine, _ Step) { machine.SetPower(true) },
	"overheat":  func(_ *model, machine *datacenter.Machine, _ Step) { machine.SetHealth(datacenter.Critical) },
	"downgrade": func(_ *model, machine *datacenter.Machine, _ Step) { machine.SetFirmware("bios", "1.0") },
	// software-raid and change-bios are what root can do on a running system.
	"software-raid": func(_ *model, machine *datacenter.Machine, _ Step) {
		if machine.State().Running.System != nil {
			machine.BuildSoftwareRAID(1)
		}
	},
	"change-bios": func(_ *model, machine *datacenter.Machine, _ Step) {
		if machine.State().Running.System != nil {
			machine.SetBIOS("AssetTag", tenantsTag)
		}
	},
	// impersonate has a running system call Ironic as the agent. A site's own fast track would let it in, whatever the provider does.
	"impersonate": func(m *model, machine *datacenter.Machine, _ Step) {
		if !m.profile.FastTrack {
			machine.Impersonate(hostNamespace + "~" + machine.Name)
		}
	},
	// use-elsewhere has somebody outside Ironic use the machine of a host that is detached and has no system.
	"use-elsewhere": func(m *model, machine *datacenter.Machine, _ Step) {
		if view, _ := m.Node(hostNamespace + "~" + machine.Name); view.Maintenance && view.InstanceUUID == "" && m.detached[machine.Name] {
			machine.WriteData("elsewhere/x#" + time.Now().Format(time.TimeOnly))
		}
	},
	"swap-addresses": func(m *model, machine *datacenter.Machine, s Step) {
		if other := m.machines[s.Arguments["with"]]; other != nil && !m.Busy() {
			m.SwapAddresses(machine, other)
			m.swapped = append(m.swapped, [2]*datacenter.Machine{machine, other})
		}
	},
	// swap-disks exchanges the data disks of two machines.
	"swap-disks": func(m *model, machine *datacenter.Machine, s Step) {
		if other := m.machines[s.Arguments["with"]]; other != nil && !m.Busy() && machine.Disks()[1].Rotational {
			m.SwapDisks(machine, 1, other, 1)
		}
	},
	"backup": func(m *model, _ *datacenter.Machine, _ Step) { m.backup = m.Backup() },
	"restore": func(m *model, _ *datacenter.Machine, _ Step) {
		if m.backup != nil {
			m.Restore(m.backup)
		}
	},
	"lose-database": func(m *model, _ *datacenter.Machine, _ Step) { m.LoseDatabase() },

	"refuse-evictions": refuseEvictions, "hold-volume": holdVolume, "bare-pod": addBarePod, "uncordon": uncordon, "cut-cluster": cutOffClusters,
	"label": labelByHand,
}

// mend ends the world's faults.
func (m *model) mend() {
	for _, machine := range m.Machines() {
		machine.Mend()
	}
	for _, pair := range slices.Backward(m.swapped) {
		m.SwapAddresses(pair[0], pair[1])
	}
	m.swapped = nil
	m.clusters.each((*kubernetes.Cluster).Mend)
}
