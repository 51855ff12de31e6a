package acceptance

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// The simulator's findings are worth only as much as its model of Ironic. Each script here runs on the real Ironic
// and on that model, and notes what it sees. Where the two transcripts differ, the model is wrong.

func TestTheSimulatedIronicConforms(t *testing.T) {
	onEach(t, []setup{{Profile: site.Stock}, {Profile: site.Metal3}}, func(w *world, s setup) {
		var scripts sync.WaitGroup
		for name, script := range conformanceScripts {
			if s.Profile == site.Metal3 && !script.everyProfile {
				continue
			}
			// The scripts mostly wait, so they all run at once, whatever the limit on parallel tests is.
			scripts.Go(func() {
				w.t.Run(name, func(t *testing.T) {
					actual := realSubject(w.sub(t))
					model := modelSubject(t, actual.name, s.Profile)
					script.run(model)
					script.run(actual)
					assert.Equal(t, strings.Join(actual.notes, "\n"), strings.Join(model.notes, "\n"), "the real Ironic is the expected one")
				})
			})
		}
		scripts.Wait()
	})
}

var conformanceScripts = map[string]struct {
	everyProfile bool
	run          func(*subject)
}{
	"life": {true, func(s *subject) {
		s.enrol(document{"inspect_interface": "agent"})
		s.move("inspect")
		s.read("/inventory", "inventory.cpu.count", "inventory.memory.physical_mb")
		s.move("provide")
		s.patch(document{"/instance_uuid": uuid.NewString()})
		s.deploy("active", s.image, s.digest)
		s.patch(document{"/instance_info/root_device": document{"size": ">= 1000"}, "/protected": true})
		s.move("rebuild")
		s.move("deleted")
		s.patch(document{"/protected": false, "/retired": true, "/retired_reason": "kept"})
		s.move("rebuild") // with fast track this fails, as Ironic takes the new system for its agent
		s.move("deleted")
		s.move("provide")
		const newest = "/history?detail=true&sort_key=created_at&sort_dir=desc&limit=2"
		page := s.send("GET", s.path+newest, nil)
		s.note("next page: %t", page.text("next") != "")
		if marker := page.text("history.1.uuid"); marker != "" {
			s.read(newest+"&marker="+marker, "history.0.event_type", "history.1.event_type", "history.2.event_type")
		}
	}},
	"failed cleaning": {true, func(s *subject) {
		s.enrol(nil)
		s.failErase()
		s.move("clean", conformanceSteps("clean", "deploy.erase_devices"))
		s.move("manage")
		s.move("clean", conformanceSteps("clean", "deploy.erase_devices"))
		s.send("DELETE", s.path+"/maintenance", nil)
		s.move("clean", conformanceSteps("clean", "deploy.no_such_step"))
		s.move("manage")
		s.stall()
		s.send("PUT", s.path+"/states/provision", merged(document{"target": "clean"}, conformanceSteps("clean", "deploy.erase_devices")))
		s.until(func(n document) bool {
			return n.text("clean_step.step") != "" && n.text("provision_state") == "clean wait"
		})
		s.look()
		s.patch(document{"/extra/a": "b"})
		s.send("PUT", s.path+"/states/power", document{"target": "power off"})
		s.send("PUT", s.path+"/traits/CUSTOM_WHILE_WAITING", nil)
		s.move("abort")
		s.move("manage")
	}},
	"own fast track": {false, func(s *subject) {
		s.enrol(document{"automated_clean": false})
		s.patch(document{"/driver_info/fast_track": "true", "/driver_info/force_persistent_boot_device": "Always"})
		s.move("clean", conformanceSteps("clean", "deploy.erase_pstore"))
		s.move("clean", conformanceSteps("clean", "deploy.erase_pstore"))
		s.read("/management/boot_device", "boot_device", "persistent")
		s.power("power off")
		s.send("PUT", s.path+"/states/power", document{"target": "power on"})
		s.until(func(n document) bool { return n.text("driver_internal_info.agent_url") != "" })
		s.look()
		s.move("provide")
		s.patch(document{"/instance_info/image_source": s.image, "/instance_info/image_checksum": s.digest})
		s.move("active", conformanceErase)
		s.move("deleted")
	}},
	"erase in a deploy": {true, func(s *subject) {
		s.enrol(document{"automated_clean": false})
		s.move("provide")
		s.patch(document{"/instance_info/image_source": s.image, "/instance_info/image_checksum": s.digest})
		s.failErase()
		s.move("active", conformanceErase)
		s.move("deleted")
	}},
	"software RAID": {true, func(s *subject) {
		s.enrol(nil)
		s.patch(document{"/instance_info/raid_interface": "agent", "/properties/root_device": document{"size": 240}})
		s.move("clean", conformanceSteps("clean", "raid.delete_configuration", "deploy.erase_devices"))
		s.send("PUT", s.path+"/states/raid", document{"logical_disks": []document{{"controller": "software", "raid_level": "1", "size_gb": "MAX"}}})
		s.move("clean", conformanceSteps("clean", "raid.create_configuration"))
	}},
	"BMC steps": {false, func(s *subject) {
		s.enrol(nil)
		s.send("PUT", s.path+"/states/raid", document{"logical_disks": []document{
			{"raid_level": "1", "size_gb": 100, "controller": "1", "physical_disks": []string{"0", "1"}},
		}})
		s.move("clean", conformanceSteps("clean", "raid.delete_configuration", "raid.create_configuration", "bios.apply_configuration"))
		// An agent's step comes first, as the provider sends it. Without one the flash races with the agent's first call.
		s.move("clean", document{"clean_steps": []document{
			{"interface": "deploy", "step": "erase_pstore"},
			{"interface": "firmware", "step": "update", "args": document{"settings": []document{{"component": "bios", "url": s.firmware}}}},
		}})
		s.read("/firmware", "firmware.0.component", "firmware.0.current_version")
		s.patch(document{"/disable_power_off": true})
		s.move("provide")
	}},
	"failed deploy": {false, func(s *subject) {
		s.enrol(document{"automated_clean": false})
		s.move("provide")
		s.move("active")
		s.deploy("active", s.image+".missing", s.digest)
		s.deploy("active", s.image, strings.Repeat("0", 64))
		s.move("rebuild", document{"deploy_steps": []document{{"interface": "deploy", "step": "write_image", "args": document{}, "priority": 0}}})
		s.patch(document{"/retired": true})
		s.move("deleted")
	}},
	"running system": {false, func(s *subject) {
		s.enrol(document{"rescue_interface": "agent"})
		s.patch(document{"/instance_info/image_source": s.image, "/instance_info/image_checksum": s.digest})
		s.move("adopt")
		s.patch(document{"/raid_interface": "agent"})
		s.power("power on")
		s.move("service", conformanceSteps("service", "deploy.inject_files", "bios.apply_configuration"))
		s.move("rescue", document{"rescue_password": "open sesame"})
		s.move("unrescue")
		s.power("soft rebooting")
		s.send("DELETE", s.path, nil)
	}},
	"live ISO": {false, func(s *subject) {
		s.enrol(document{"automated_clean": false})
		s.move("inspect")
		s.move("provide")
		for _, method := range []string{"POST", "DELETE"} {
			s.send(method, s.path+"/vmedia", map[string]any{"POST": document{"device_type": "cdrom", "image_url": s.iso}}[method])
			s.settle()
		}
		s.patch(document{"/instance_info/deploy_interface": "ramdisk", "/instance_info/boot_iso": s.iso})
		s.move("active")
		s.read("/management/boot_device", "boot_device", "persistent")
		s.move("rebuild")
		s.move("deleted")
	}},
	"refusals": {false, func(s *subject) {
		s.enrol(nil)
		binding, other := uuid.NewString(), "/nodes/"+s.name+"-other"
		s.send("POST", "/nodes", document{"name": s.name, "driver": "redfish"})
		s.send("POST", "/nodes", document{"name": s.name + "-other", "driver": "redfish", "instance_uuid": binding})
		s.send("DELETE", other, nil)
		for _, path := range []string{"/nodes/nobody", "/nodes/no:name", "/nodes?fields=updated_at", "/drivers/none", s.path + "/inventory",
			"/nodes?limit=1&marker=" + binding, "/chassis/" + binding, s.path + "/validate"} {
			s.send("GET", path, nil)
		}
		s.note("light: %s", anyUUID.ReplaceAllString(s.send("GET", s.path+"/management/indicators", nil).text("indicators.0.name"), "UUID"))
		s.note("bound: %d", s.send("GET", "/nodes?sort_key=updated_at&instance_uuid="+binding, nil).count("nodes"))
		for _, change := range []document{
			{"/instance_uuid": binding}, {"/instance_uuid": uuid.NewString()}, {"/instance_uuid": uuid.NewString()}, {"/instance_uuid": nil},
			{"/extra/absent": nil}, {"/extra/a/b": 1}, {"/extra/a.b": 1}, {"/description": nil}, {"/provision_state": "active"},
			{"/protected": true}, {"/name": s.name + "-other"}, {"/boot_interface": "none"}, {"/boot_interface": nil},
			{"/instance_info/note": document{"url": "http://x/?token=abc&b=c", "my_secret": "s"}},
		} {
			s.patch(change)
		}
		s.read("", "instance_info.note")
		var traits []string
		for i := range 50 {
			traits = append(traits, fmt.Sprintf("CUSTOM_%d", i))
		}
		s.send("PUT", s.path+"/traits", document{"traits": traits})
		for _, request := range []string{"PUT CUSTOM_1", "PUT CUSTOM_51", "PUT lower", "DELETE CUSTOM_51", "DELETE CUSTOM_1"} {
			method, trait, _ := strings.Cut(request, " ")
			s.send(method, s.path+"/traits/"+trait, nil)
		}
		id, group := s.send("GET", s.path, nil).text("uuid"), uuid.NewString()
		s.send("POST", "/ports", document{"node_uuid": id, "address": s.mac})
		s.send("POST", "/portgroups", document{"node_uuid": id, "uuid": group})
		port := "/ports/" + s.send("GET", "/ports?node_uuid="+id, nil).text("ports.0.uuid")
		s.send("PATCH", port, []document{{"op": "add", "path": "/portgroup_uuid", "value": group}})
		s.send("DELETE", "/portgroups/"+group, nil)
		for range 2 {
			s.send("POST", "/chassis", document{"uuid": group})
		}
		s.send("DELETE", "/chassis/"+group, nil)
		s.move("deleted")
		s.patch(document{"/driver_info/redfish_password": "wrong"})
		s.send("GET", s.path+"/management/boot_device", nil)
		s.power("power on")
		s.send("DELETE", s.path, nil)
		s.send("PUT", other+"/maintenance", document{"reason": "done"})
		s.send("DELETE", other, nil)
	}},
}

var conformanceErase = document{"deploy_steps": []document{
	{"interface": "deploy", "step": "erase_devices_metadata", "args": document{}, "priority": 99},
}}

// subject is an Ironic with one machine, real or modelled, and the notes that a script has taken on it.
type subject struct {
	t          *testing.T
	name, path string
	notes      []string
	// moments has the last value of each timestamp, and events the number of history events that have been noted.
	moments map[string]string
	events  int

	driverInfo                        document
	mac, image, digest, iso, firmware string
	request                           func(method, path string, body any) (int, document)
	pause                             func()
	failErase, stall                  func()
	// machine tells what the machine has undergone, in words that both kinds of machine have.
	machine func() string
}

const machineReport = "on %t, boots %v, erases %v, writes to %v, BIOS changes %d, CD %t"

func realSubject(w *world) *subject {
	server := w.server("a")
	return &subject{
		t: w.t, name: w.namespace, mac: server.MAC, image: w.ImageURL, digest: w.ImageChecksum, iso: w.ISOURL, request: w.request,
		firmware: w.AddFirmware("bios", "2.0"),
		driverInfo: document{
			"redfish_address": server.RedfishURL(), "redfish_system_id": server.SystemPath(),
			"redfish_username": server.Username, "redfish_password": server.Password,
		},
		pause:     func() { time.Sleep(300 * time.Millisecond) },
		failErase: func() { server.SetFaults(sim.Faults{FailNextErase: true}) },
		stall:     func() { server.SetFaults(sim.Faults{StallErase: true}) },
		machine: func() string {
			record, boots, writes := server.Record(), []sim.BootSource{}, []int{}
			for _, boot := range record.Boots {
				boots = append(boots, boot.Source)
			}
			for _, write := range record.Writes {
				writes = append(writes, write.Disk)
			}
			return fmt.Sprintf(machineReport, server.PoweredOn(), boots, record.EraseKinds, writes, len(record.BIOSChanges), server.InsertedMedia() != "")
		},
	}
}

func modelSubject(t *testing.T, name string, profile site.Profile) *subject {
	now := time.Now()
	config := datacenter.Config{Now: func() time.Time { return now }, Durations: datacenter.Durations{PowerSync: -1}}
	if profile == site.Metal3 {
		config.Profile = datacenter.Metal3()
	}
	d := datacenter.New(config)
	m, image := d.AddMachine("a"), d.AddImage("os.qcow2")
	return &subject{
		t: t, name: name, mac: m.MACs[0], image: image.URL, digest: image.Digest, iso: d.AddImage("live.iso").URL,
		firmware: d.AddFirmware("bios", "2.0").URL,
		driverInfo: document{
			"redfish_address": "http://" + m.Address(), "redfish_system_id": datacenter.SystemPath,
			"redfish_username": datacenter.Username, "redfish_password": datacenter.Password,
		},
		request: func(method, path string, body any) (status int, reply document) {
			var content []byte
			if body != nil {
				content, _ = json.Marshal(body) // a document always encodes
			}
			request, err := http.NewRequestWithContext(t.Context(), method, datacenter.Endpoint+"/v1"+path, bytes.NewReader(content))
			require.NoError(t, err)
			response, err := d.RoundTrip(request)
			require.NoError(t, err)
			defer response.Body.Close()                       //nolint:errcheck // it is in memory
			_ = json.NewDecoder(response.Body).Decode(&reply) // many replies have no body
			return response.StatusCode, reply
		},
		pause:     func() { now = now.Add(300 * time.Millisecond) },
		failErase: func() { m.FailNext(datacenter.Erase) },
		stall:     func() { m.StallNext(datacenter.Erase) },
		machine:   func() string { return reportOnModel(d.Events(0), m.State()) },
	}
}

// reportOnModel counts as the lab does: a blank disk boots, and two erases in one cleaning are the more thorough one.
func reportOnModel(events []datacenter.Event, state datacenter.State) string {
	var boots, erases, writes []string
	changes := 0
	for i, event := range events {
		switch event.Kind {
		case datacenter.Booted:
			boots = append(boots, strings.Replace(event.Detail, "nothing", "disk", 1))
		case datacenter.ErasedMetadata:
			erases = append(erases, "metadata")
		case datacenter.ErasedFully:
			if events[i-1].Kind == datacenter.ErasedMetadata {
				erases = erases[:len(erases)-1]
			}
			erases = append(erases, "full")
		case datacenter.WroteImage:
			writes = append(writes, strings.TrimPrefix(event.Disks[0].Serial, "a-disk"))
		case datacenter.ChangedBIOS:
			changes++
		}
	}
	return fmt.Sprintf(machineReport, state.On, boots, erases, writes, changes, state.CD != "")
}

func (s *subject) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// telling finds the phrases by which the provider tells errors and events apart.
var telling = regexp.MustCompile(`is locked|transition is in progress|while it is in state|associated with|A node with name|could not be found|` +
	`not found|Expected UUID or name|does not support|in maintenance mode|non-existent object|Couldn't apply patch|is protected|` +
	`^Failed to change power state|^Unexpected error|^Failed to prepare|By request|^Starting \w+|^[A-Z][\w ]+ (completed successfully|aborted at)|steps=\[\]|` +
	`^(Clean|Deploy) step \S+ failed`)

func gist(text string) string {
	if text == "" {
		return "none"
	}
	return fmt.Sprintf("%q", slices.Compact(telling.FindAllString(text, -1)))
}

// send waits out a lock, which the real Ironic also takes for heartbeats.
func (s *subject) send(method, path string, body any) document {
	status, reply := s.request(method, path, body)
	for tries := 0; strings.Contains(reply.text("error_message"), "is locked") && tries < 50; tries++ {
		s.pause()
		status, reply = s.request(method, path, body)
	}
	s.note("%s %s: %d %s", method, anyUUID.ReplaceAllString(path, "UUID"), status, gist(reply.text("error_message")))
	return reply
}

var anyUUID = regexp.MustCompile(`[0-9a-f-]{36}`)

func (s *subject) read(path string, fields ...string) {
	reply := s.send("GET", s.path+path, nil)
	for _, field := range fields {
		s.note("  %s: %s", field, reply.text(field))
	}
}

// patch removes the paths whose value is nil.
func (s *subject) patch(values document) {
	var patch []document
	for _, path := range slices.Sorted(maps.Keys(values)) {
		if patch = append(patch, document{"op": "add", "path": path, "value": values[path]}); values[path] == nil {
			patch[len(patch)-1] = document{"op": "remove", "path": path}
		}
	}
	reply := s.send("PATCH", s.path, patch)
	s.note("  %v, locked in the reply: %t", slices.Sorted(maps.Keys(values)), reply.text("reservation") != "")
}

func merged(base document, more ...document) document {
	for _, entries := range more {
		maps.Copy(base, entries)
	}
	return base
}

func conformanceSteps(kind string, names ...string) document {
	var steps []document
	for _, name := range names {
		driver, step, _ := strings.Cut(name, ".")
		args := document{}
		if driver == "bios" {
			args["settings"] = []document{{"name": "AssetTag", "value": "r1"}}
		}
		steps = append(steps, document{"interface": driver, "step": step, "args": args})
	}
	return document{kind + "_steps": steps}
}

func (s *subject) enrol(fields document) {
	s.path, s.moments = "/nodes/"+s.name, map[string]string{}
	made := s.send("POST", "/nodes", merged(document{"name": s.name, "driver": "redfish", "boot_interface": "redfish-virtual-media", "driver_info": s.driverInfo}, fields))
	s.send("POST", "/ports", document{"node_uuid": made.text("uuid"), "address": s.mac})
	s.move("manage")
}

func (s *subject) move(verb string, more ...document) {
	s.note("%s:", verb)
	s.send("PUT", s.path+"/states/provision", merged(document{"target": verb}, more...))
	s.settle()
}

func (s *subject) deploy(verb, image, digest string) {
	s.patch(document{"/instance_info/image_source": image, "/instance_info/image_os_hash_algo": "sha256", "/instance_info/image_os_hash_value": digest})
	s.move(verb, document{"configdrive": document{"user_data": "hello"}})
}

func (s *subject) power(target string) {
	s.send("PUT", s.path+"/states/power", document{"target": target})
	s.settle()
}

func (s *subject) until(done func(document) bool) (n document) {
	for tries := 0; ; tries++ {
		if _, n = s.request("GET", s.path, nil); n.text("reservation") == "" && done(n) {
			return n
		}
		require.Less(s.t, tries, 800, "gave up waiting for %v", n)
		s.pause()
	}
}

func (s *subject) settle() {
	s.until(func(n document) bool {
		return n.text("target_provision_state") == "" || strings.HasSuffix(n.text("provision_state"), " failed")
	})
	s.look()
}

// look notes what the provider reads of the node, the new events of its history, and the machine's record.
func (s *subject) look() {
	n := s.until(func(document) bool { return true })
	for field := range strings.FieldsSeq(`provision_state target_provision_state power_state target_power_state maintenance fault retired
		retired_reason protected automated_clean bios_interface boot_interface deploy_interface firmware_interface inspect_interface
		raid_interface rescue_interface vendor_interface driver_info.redfish_password properties.root_device properties.cpu_arch
		instance_info.configdrive instance_info.image_url raid_config.logical_disks.0.raid_level clean_step.step driver_internal_info.clean_step_index
		driver_internal_info.clean_steps.0.step driver_internal_info.original_deploy_interface
		driver_internal_info.agent_erase_devices_iterations driver_internal_info.agent_erase_devices_zeroize`) {
		if value := n.text(field); value != "" {
			s.note("  %s: %s", field, value)
		}
	}
	for field := range strings.FieldsSeq(`provision_updated_at inspection_finished_at driver_internal_info.last_power_state_change
		driver_internal_info.agent_cached_clean_steps_refreshed driver_internal_info.agent_cached_deploy_steps_refreshed
		driver_internal_info.agent_cached_service_steps_refreshed raid_config.last_updated`) {
		if moment := n.text(field); moment != s.moments[field] {
			s.moments[field] = moment
			s.note("  %s has moved", field)
		}
	}
	// With fast track, agent_url comes with the first heartbeat after an inspection, which may be later.
	if n.text("inspection_finished_at") == "" || n.text("provision_state") != "manageable" {
		s.note("  agent_url: %t", n.text("driver_internal_info.agent_url") != "")
	}
	s.note("  bound: %t, instance_info: %v", n.text("instance_uuid") != "", slices.Sorted(maps.Keys(n.object("instance_info"))))
	if reason := n.text("last_error"); reason != "" {
		s.t.Log(reason) // the notes have only its gist
	}
	s.note("  last_error: %s, maintenance_reason: %s", gist(n.text("last_error")), gist(n.text("maintenance_reason")))
	_, history := s.request("GET", s.path+"/history?detail=true", nil)
	for ; s.events < history.count("history"); s.events++ {
		event := history.object(fmt.Sprint("history.", s.events))
		s.note("  event: %s %s %s", event.text("severity"), event.text("event_type"), gist(event.text("event")))
	}
	s.note("  machine: %s", s.machine())
}
