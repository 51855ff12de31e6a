package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"path"
	"slices"
	"strings"
)

// resourceFile is the file that holds a folder's resource.
const resourceFile = "index.json"

// Recording is what a real BMC answered, in the layout of DMTF's Redfish mockups: a folder for each resource, with an
// index.json in it. A server that has one in its Hardware replays it. A Recording never changes.
type Recording struct {
	files fs.FS
	// fileOf has each resource's file, by the resource's key.
	fileOf map[string]string

	system  recordedSystem
	manager recordedManager
	bios    recordedBIOS
	// drives are the virtual media drives. A BMC may list one drive under the system and under its manager.
	drives       []recordedDrive
	updateTarget string
	machine      recordedMachine
}

// reference is a link from one resource to another.
type reference struct {
	Path string `json:"@odata.id"`
}

// action is something that a resource can be told to do, by a POST to the target.
type action struct{ Target string }

// pendingSettings links to the resource that takes the changes for the next boot.
type pendingSettings struct{ SettingsObject reference }

type recordedSystem struct {
	reference
	Manufacturer, Model, SerialNumber, UUID, BiosVersion, PowerState string

	Boot struct {
		Targets     []string `json:"BootSourceOverrideTarget@Redfish.AllowableValues"`
		Frequencies []string `json:"BootSourceOverrideEnabled@Redfish.AllowableValues"`
	}
	MemorySummary    struct{ TotalSystemMemoryGiB float64 }
	ProcessorSummary struct{ Model string }
	Settings         pendingSettings `json:"@Redfish.Settings"`
	Links            struct{ ManagedBy []reference }
	Actions          struct {
		Reset action `json:"#ComputerSystem.Reset"`
	}

	Bios, SecureBoot, VirtualMedia, Processors, EthernetInterfaces, Storage reference

	PCIeFunctions []reference
	Oem           struct {
		Hpe struct {
			Links struct{ PCIDevices reference }
		}
	}
}

type recordedManager struct {
	reference
	FirmwareVersion string
	VirtualMedia    reference
}

type recordedDrive struct {
	reference
	MediaTypes []string
	Actions    struct {
		Insert action `json:"#VirtualMedia.InsertMedia"`
		Eject  action `json:"#VirtualMedia.EjectMedia"`
	}
}

// LoadRecording reads a recording. The service root is at redfish/v1, or at the top as in the short form of a mockup.
// Of several systems, the first that can be reset is the server.
func LoadRecording(files fs.FS) (*Recording, error) {
	r := &Recording{files: files, fileOf: map[string]string{}}
	if err := r.index(); err != nil {
		return nil, err
	}
	root := recorded[struct{ Systems, Registries, UpdateService reference }](r, reference{rootPath})
	systems := members[recordedSystem](r, root.Systems)
	i := slices.IndexFunc(systems, func(s recordedSystem) bool { return s.Path != "" && s.Actions.Reset.Target != "" })
	if i < 0 {
		return nil, errors.New("its service root leads to no system with the action ComputerSystem.Reset, so there is no server to switch on")
	}
	r.system = systems[i]
	if managers := r.system.Links.ManagedBy; len(managers) > 0 {
		r.manager = recorded[recordedManager](r, managers[0])
	}
	r.drives = slices.Concat(members[recordedDrive](r, r.system.VirtualMedia), members[recordedDrive](r, r.manager.VirtualMedia))
	r.updateTarget = recorded[struct {
		Actions struct {
			Update action `json:"#UpdateService.SimpleUpdate"`
		}
	}](r, root.UpdateService).Actions.Update.Target
	r.bios, r.machine = r.readBIOS(root.Registries), r.readMachine()
	return r, nil
}

// index finds the file of every resource.
func (r *Recording) index() error {
	prefix := "/"
	if _, err := fs.Stat(r.files, path.Join("redfish/v1", resourceFile)); err != nil {
		prefix = rootPath
		if _, err := fs.Stat(r.files, resourceFile); err != nil {
			return fmt.Errorf("it has neither redfish/v1/%s nor %[1]s, one of which is the service root of a Redfish mockup", resourceFile)
		}
	}
	return fs.WalkDir(r.files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || path.Ext(name) != ".json" {
			return err
		}
		resource := name // a registry can be a file with its own name
		if entry.Name() == resourceFile {
			resource = path.Dir(name)
		}
		r.fileOf[strings.ToLower(path.Join(prefix, resource))] = name
		return nil
	})
}

// keyOf is the same for all links to one resource. BMCs differ in trailing slashes, and HPE's iLO ignores letter case.
func keyOf(link string) string {
	if link == "" {
		return ""
	}
	if parsed, err := url.Parse(link); err == nil {
		link = parsed.Path
	}
	return strings.ToLower(path.Join("/", link))
}

// read decodes the resource at a link into a value. It returns fs.ErrNotExist if the recording lacks that resource.
func (r *Recording) read(link string, into any) error {
	name, found := r.fileOf[keyOf(link)]
	if !found {
		return fs.ErrNotExist
	}
	content, err := fs.ReadFile(r.files, name)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(bytes.TrimPrefix(content, []byte("\uFEFF"))))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// recorded is as much of a resource as can be read. Recordings have gaps, which Ironic is to meet as they are.
func recorded[T any](r *Recording, link reference) (resource T) {
	_ = r.read(link.Path, &resource)
	return resource
}

// members are the resources in a collection.
func members[T any](r *Recording, collection reference) (all []T) {
	for _, member := range recorded[struct{ Members []reference }](r, collection).Members {
		all = append(all, recorded[T](r, member))
	}
	return all
}

// Model names the recorded machine's maker and model, as far as its BMC does.
func (r *Recording) Model() string {
	return strings.TrimSpace(r.system.Manufacturer + " " + r.system.Model)
}

// BootMAC is the address of the card that the replayed server boots from, or empty if the BMC lists no card.
func (r *Recording) BootMAC() string {
	if i := slices.IndexFunc(r.machine.cards, func(card recordedCard) bool { return !card.linksToBMC() }); i >= 0 {
		return r.machine.cards[i].MACAddress
	}
	return ""
}

func (r *Recording) systemPath() string {
	if parsed, err := url.Parse(r.system.Path); err == nil {
		return path.Join("/", parsed.Path)
	}
	return r.system.Path
}

func (r *Recording) hasCD() bool { return slices.ContainsFunc(r.drives, recordedDrive.takesCD) }

func (d recordedDrive) takesCD() bool {
	return slices.Contains(d.MediaTypes, "CD") || slices.Contains(d.MediaTypes, "DVD")
}
