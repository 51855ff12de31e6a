// Package mockup makes up small Redfish trees for tests. Each starts as a plain server, and takes on oddities that real
// BMCs have.
package mockup

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"sync/atomic"
	"testing/fstest"
)

// The paths of the resources that every tree has.
const (
	Root    = "/redfish/v1"
	System  = Root + "/Systems/1"
	Manager = Root + "/Managers/1"
	CD      = Manager + "/VirtualMedia/CD"
	BIOS    = System + "/Bios"
)

// Tree is a BMC's resources.
type Tree struct {
	// MAC is the address of the machine's one network card. No two trees have the same.
	MAC string
	// resources has the properties of each resource, by its path.
	resources map[string]map[string]json.RawMessage
	// members has the paths in each collection, in the order that the BMC lists them.
	members map[string][]string
}

// An Oddity changes a tree.
type Oddity func(*Tree)

var machines atomic.Uint32

// New returns a server with a CPU, a network card, a disk, a virtual CD and a BIOS, and then with the oddities.
func New(oddities ...Oddity) *Tree {
	number := machines.Add(1)
	t := &Tree{
		MAC:       fmt.Sprintf("52:54:0f:00:%02x:%02x", number>>8, number&0xff),
		resources: map[string]map[string]json.RawMessage{}, members: map[string][]string{},
	}
	t.Set(Root, `{"RedfishVersion": "1.6.0"}`)
	t.link(Root, "Systems", "Managers")
	t.Add(System, fmt.Sprintf(`{
		"Manufacturer": "Example", "Model": "One", "SerialNumber": "EX%[1]d", "UUID": "0f000000-0000-4000-8000-%012[1]d",
		"PowerState": "Off", "BiosVersion": "1.0", "MemorySummary": {"TotalSystemMemoryGiB": 32},
		"Boot": {`+bootOverride+`},
		"Links": {"ManagedBy": [{"@odata.id": %[2]q}]},
		"Actions": {"#ComputerSystem.Reset": {"target": %[3]q}}}`, number, Manager, System+"/Actions/Reset"))
	t.link(System, "Processors", "EthernetInterfaces", "Storage", "Bios")
	t.Add(System+"/Processors/CPU0", `{"ProcessorType": "CPU", "Model": "Example CPU", "ProcessorArchitecture": "x86",
		"InstructionSet": "x86-64", "TotalThreads": 8, "Status": {"State": "Enabled"}}`)
	t.addCard("NIC0", t.MAC)
	t.Add(System+"/Storage/1", fmt.Sprintf(`{"Drives": [{"@odata.id": %q}]}`, drive))
	t.Set(drive, fmt.Sprintf(`{"Model": "Example SSD", "SerialNumber": "DISK%d", "MediaType": "SSD", "Protocol": "SATA",
		"CapacityBytes": 480000000000}`, number))
	t.Set(BIOS, fmt.Sprintf(`{"Attributes": {"AssetTag": "none"}, "@Redfish.Settings": {"SettingsObject": {"@odata.id": %q}}}`, BIOS+"/Pending"))
	t.Set(BIOS+"/Pending", `{"Attributes": {}}`)
	t.Add(Manager, `{"ManagerType": "BMC", "FirmwareVersion": "1.0"}`)
	t.link(Manager, "VirtualMedia")
	t.Add(CD, fmt.Sprintf(`{"MediaTypes": ["CD"], "Actions": {
		"#VirtualMedia.InsertMedia": {"target": %q}, "#VirtualMedia.EjectMedia": {"target": %q}}}`, CD+"/Actions/Insert", CD+"/Actions/Eject"))
	for _, oddity := range oddities {
		oddity(t)
	}
	return t
}

const (
	drive = System + "/Storage/1/Drives/0"
	// bootOverride has the properties of the system's Boot object.
	bootOverride = `"BootSourceOverrideTarget": "None", "BootSourceOverrideEnabled": "Disabled", "BootSourceOverrideMode": "UEFI",
		"BootSourceOverrideTarget@Redfish.AllowableValues": ["None", "Pxe", "Cd", "Hdd"]`
)

// Set gives a resource the properties of a JSON object, and creates it if need be. It panics if the text is no such object.
func (t *Tree) Set(resource, object string) {
	if t.resources[resource] == nil {
		name := encode(path.Base(resource))
		t.resources[resource] = map[string]json.RawMessage{"@odata.id": encode(resource), "Id": name, "Name": name}
	}
	var properties map[string]json.RawMessage
	if err := json.Unmarshal([]byte(object), &properties); err != nil {
		panic(fmt.Sprintf("the properties of %s: %v", resource, err))
	}
	maps.Copy(t.resources[resource], properties)
}

// Add is Set for a new resource, which also becomes the last member of the collection above it.
func (t *Tree) Add(resource, object string) {
	t.Set(resource, object)
	t.list(path.Dir(resource), append(t.members[path.Dir(resource)], resource))
}

// list gives a collection its members.
func (t *Tree) list(collection string, members []string) {
	links := make([]string, len(members))
	for i, member := range members {
		links[i] = fmt.Sprintf(`{"@odata.id": %q}`, member)
	}
	t.members[collection] = slices.Clone(members)
	t.Set(collection, `{"Members": [`+strings.Join(links, ", ")+`]}`)
}

// link gives a resource a link to each of the named resources below it.
func (t *Tree) link(resource string, names ...string) {
	for _, name := range names {
		t.Set(resource, fmt.Sprintf(`{%q: {"@odata.id": %q}}`, name, resource+"/"+name))
	}
}

func (t *Tree) addCard(id, mac string) {
	t.Add(System+"/EthernetInterfaces/"+id, fmt.Sprintf(`{"MACAddress": %q, "LinkStatus": "LinkUp", "Status": {"State": "Enabled", "Health": "OK"}}`, mac))
}

// Files is the tree in the layout of DMTF's mockups.
func (t *Tree) Files() fs.FS {
	files := fstest.MapFS{}
	for resource, properties := range t.resources {
		files[path.Join(resource[1:], "index.json")] = &fstest.MapFile{Data: encode(properties)}
	}
	return files
}

func encode[T string | map[string]json.RawMessage](value T) json.RawMessage {
	encoded, _ := json.Marshal(value) // text and valid JSON always encode
	return encoded
}
