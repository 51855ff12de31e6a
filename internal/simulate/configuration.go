package simulate

import (
	"cmp"
	"maps"
	"net/netip"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/dataimage"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/hold"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/host"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/registry"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/rescue"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/terraform"
)

// This file turns a scenario's attributes into the core's specs, as the provider does with HCL.

// attributesOf lists the attributes of each kind of resource. README.md describes them.
var attributesOf = map[string]string{
	"host": "cleaning inspection hints skip online reboot inspect unpark erase erase-mode raid bios firmware on-reboot " +
		"versioned mirror expect-gpus burn-in retest address cordoned paused detached standby password rack zone",
	"claim":     "name host gpus addressed image reprovision mode online reboot hard protected paused detached abandon group ready drain",
	"hold":      "on hard",
	"image":     "on iso reboot",
	"rescue":    "on iso",
	"labels":    "prefixes paused withdraw",
	"policy":    "quota",
	"namespace": "tier",
	"manager":   "",
}

const commonAttributes = "timeout create-first"

// configuration is what an actor declares now. It leaves out an attachment whose claim is not there to refer to.
func (p *player) configuration(a *actor, adopt bool) terraform.Configuration {
	configuration := terraform.Configuration{}
	for address, attributes := range a.declared {
		resource := terraform.Resource{
			Config: p.config(a, address, attributes, adopt), CreateBeforeDestroy: attributes.yes("create-first"),
			Timeout: attributes.duration("timeout", p.site.Patience()),
		}
		if attachment, attaches := resource.Config.(terraform.Attachment); attaches {
			on := terraform.Address("claim." + cmp.Or(attributes["on"], "a"))
			if remote, exists := p.actors["alice"].currentState().Objects[on].Instance.(terraform.ClaimState); a.name == tools && exists {
				resource.Config = attachment.At(remote.Host, remote.InstallID) // as through terraform_remote_state
			} else if resource.On = on; a.declared[on] == nil {
				continue
			}
		}
		if a.name == successor && kindOf(address) == "host" {
			resource.DependsOn = []terraform.Address{managerAddress}
			configuration[managerAddress] = terraform.Resource{Config: p.config(a, managerAddress, nil, adopt)}
		}
		configuration[address] = resource
	}
	return configuration
}

const managerAddress = "manager.self"

func (p *player) config(a *actor, address terraform.Address, attributes Arguments, adopt bool) terraform.Config {
	id := spec.ID{Namespace: a.namespace, Name: cmp.Or(attributes["name"], nameOf(address))}
	switch kindOf(address) {
	case "host":
		want := p.host(id, attributes)
		if want.Manager, want.AdoptExisting = a.manager, adopt; a.name == successor {
			want.TakeOverFrom = p.actors[operator].manager
		}
		return terraform.Host{Spec: want}
	case "claim":
		want := p.claim(id, userData(a.namespace, address), attributes)
		want.Manager, want.AdoptExisting = a.manager, adopt
		p.nodeMatch.configure(&want, attributes)
		return terraform.Claim{Spec: want}
	case "hold":
		return terraform.Hold{Spec: hold.Spec{Key: a.name + "-" + id.Name, Mode: rebootMode(attributes), Manager: a.manager, AdoptExisting: adopt}}
	case "image":
		url := p.site.Image(cmp.Or(attributes["iso"], "data") + ".iso").URL
		return terraform.DataImage{Spec: dataimage.Spec{URL: url, Reboot: attributes.yes("reboot"), Manager: a.manager}}
	case "rescue":
		want := rescue.Spec{Kind: node.RescueByRamdisk, Password: secretWord, Mode: spec.Soft, Manager: a.manager}
		if iso := attributes["iso"]; iso != "" {
			want.Kind, want.Password, want.ISOURL = node.RescueByISO, "", p.site.Image(iso+".iso").URL
		}
		return terraform.Rescue{Spec: want}
	case "labels":
		return labelSyncOf(attributes)
	case "policy":
		policy := &spec.Policy{ID: id, Claims: &spec.Admission{}, AllowsDetached: true}
		if quota := attributes.number("quota", 0); quota > 0 {
			policy.MaxHosts = new(int64(quota))
		}
		return terraform.Entry{Entry: registry.Entry{Kind: registry.Policy, ID: id.String(), Policy: policy}}
	case "namespace":
		namespace := &spec.Namespace{Name: p.site.Prefix() + id.Name, Labels: map[string]string{"tier": attributes["tier"]}}
		return terraform.Entry{Entry: registry.Entry{Kind: registry.Namespace, ID: namespace.Name, Namespace: namespace}}
	}
	return terraform.Entry{Entry: registry.Entry{Kind: registry.Manager, ID: a.manager}}
}

func (p *player) host(id spec.ID, attributes Arguments) host.Spec {
	login := p.site.BMC(id.Name)
	bmc, err := ironic.ParseBMC(login.Address)
	if err != nil {
		panic(err)
	}
	want := host.Spec{
		ID: id, BootMAC: login.MAC, BootMode: spec.UEFI, Labels: hostLabels(id.Name, attributes),
		Access: host.Access{
			Driver: bmc.Driver, HasBMC: true, Preferred: bmc.Preferred, Interfaces: spec.Settings{"rescue": "agent"},
			DriverInfo: spec.Settings{bmc.UsernameKey(): login.Username}, Secrets: spec.Settings{bmc.PasswordKey(): login.Password},
			CredentialsVersion: attributes["password"],
		},
		Cleaning:       cmp.Or(spec.CleaningMode(attributes["cleaning"]), spec.CleanAuto),
		Inspection:     cmp.Or(spec.InspectionMode(attributes["inspection"]), spec.InspectAgent),
		InspectTrigger: attributes["inspect"], UnparkTrigger: attributes["unpark"],
		EraseTrigger: attributes["erase"], EraseMode: cmp.Or(spec.CleaningMode(attributes["erase-mode"]), spec.CleanFull),
		Power:    spec.Power{RebootTrigger: attributes["reboot"], RebootMode: spec.Soft},
		Cordoned: attributes.yes("cordoned"), Paused: attributes.yes("paused"), Detached: attributes.yes("detached"),
	}
	maps.Copy(want.Access.Interfaces, bmc.Interfaces)
	maps.Copy(want.Access.DriverInfo, bmc.DriverInfo)
	if attributes["online"] != "" {
		want.Power.Online = new(attributes.yes("online"))
	}
	want.Standby = attributes.yes("standby") && want.Power.Online == nil // the provider rejects the two together
	if number := attributes["address"]; number != "" {
		want.Addresses = spec.HostAddresses{"cluster": {Address: netip.MustParsePrefix("198.51.100." + number + "/24")}}
	}
	if attributes.yes("hints") {
		want.RootDeviceHints.SerialNumber = login.Disks[0]
	}
	if attributes.yes("skip") {
		want.SkipDisks = spec.SkipDisks{{SerialNumber: login.Disks[1]}}
	}
	if attributes["disks"] == "many" {
		want.SkipDisks = spec.SkipDisks{} // a host whose list of disks is cut short takes no claim until this is set
	}
	if level := attributes["raid"]; level != "" {
		want.RAID = &spec.RAID{Kind: spec.HardwareRAID, Volumes: []spec.Volume{{Level: level, SizeGibibytes: 100, Controller: "1", Disks: []string{"0", "1"}}}}
	}
	if tag := attributes["bios"]; tag != "" {
		want.Firmware.Settings = spec.Settings{"AssetTag": tag}
	}
	if version := attributes["firmware"]; version != "" {
		url := p.site.Firmware(version)
		if mirror := attributes["mirror"]; mirror != "" {
			url += "?mirror=" + mirror
		}
		component := spec.NewComponent("bios", url)
		if attributes.yes("versioned") {
			component = component.WithVersion(version)
		}
		want.Firmware.Components = []spec.Component{component}
	}
	want.Expect.MinGPUs, want.BurnIn = int64(attributes.number("expect-gpus", 0)), burnInOf(attributes)
	want.Firmware.SettingsOnReboot, want.Firmware.UpdatesOnReboot = attributes.yes("on-reboot"), attributes.yes("on-reboot")
	return want
}

func (p *player) claim(id spec.ID, userData string, attributes Arguments) claim.Spec {
	want := claim.Spec{
		ID: id, Selector: spec.Selector{Namespace: p.actors[operator].namespace, Name: attributes["host"]},
		ConfigDrive:        spec.ConfigDrive{UserData: userData},
		ReprovisionTrigger: attributes["reprovision"], ReprovisionMode: cmp.Or(spec.ReprovisionMode(attributes["mode"]), spec.ByRebuild),
		Power:     spec.Power{Online: new(attributes["online"] != "no"), RebootTrigger: attributes["reboot"], RebootMode: rebootMode(attributes)},
		Protected: attributes.yes("protected"), Paused: attributes.yes("paused"), Detached: attributes.yes("detached"),
		AbandonOnFailure: attributes.yes("abandon"),
	}
	want.Selector.MinGPUs = int64(attributes.number("gpus", 0))
	if image := cmp.Or(attributes["image"], "v1"); image != "none" {
		want.Workload = p.site.Image(image)
	}
	if attributes.yes("addressed") {
		link := map[string]string{"id": "a", "type": "phy", "host_interface": "boot", "host_address": "cluster"}
		want.ConfigDrive.NetworkData = spec.Document{"links": spec.Encode([]map[string]string{link})}
	}
	if group := attributes["group"]; group != "" {
		want.Rollout.Group = spec.Group{Name: group, MaxUnavailable: 1}
	}
	if attributes.yes("ready") && want.Workload.Format != spec.LiveISO { // the probe knows a system by its user data
		want.Rollout.Ready = spec.ReadyCheck{TCP: OwnerOf(userData) + probePort, Timeout: min(10*time.Second, p.site.Patience())}
	}
	return want
}

// probePort ends the address of ready_when. What comes before it is the system's owner, and no host name.
const probePort = ":22"

func probedUserData(address string) string {
	return userDataPrefix + strings.TrimSuffix(address, probePort)
}

func rebootMode(attributes Arguments) spec.RebootMode {
	if attributes.yes("hard") {
		return spec.Hard
	}
	return spec.Soft
}
