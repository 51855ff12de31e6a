package core

// Question is an action that only reads. Its answer goes into Observed.
type Question interface {
	Action
	isQuestion()
}

type question struct{}

func (question) isAction()   {}
func (question) isQuestion() {}

type (
	// ReadNode moves the focus to the node with this UUID or name.
	ReadNode struct {
		question
		Ref string
		// ToCreate accepts "there is none" from a recent listing, since Ironic refuses a second node of that name.
		ToCreate bool
	}
	// FindBinding moves the focus to the node with this instance_uuid, if there is one.
	FindBinding struct {
		question
		InstanceUUID string
		// ToCreate is as in ReadNode: Ironic refuses a second node with that instance_uuid.
		ToCreate bool
	}
	// ListFleet fills Fleet.
	ListFleet struct {
		question
		Fresh bool
	}
	// ReadDirectory fills Directory.
	ReadDirectory struct {
		question
		Fresh bool
	}
	// ListPorts fills Ports.
	ListPorts struct{ question }
	// ReadInventory fills Inventory.
	ReadInventory struct{ question }
	// CheckBMC has Ironic log in to the BMC, and fills BMC.
	CheckBMC struct{ question }
	// ReadBIOS fills BIOS.
	ReadBIOS struct{ question }
	// ReadDriver fills Driver.
	ReadDriver struct {
		question
		Name string
		// IfAllowed takes every interface to be enabled where the credentials may not read drivers.
		IfAllowed bool
	}
)

// Write is an action that changes the node in focus.
type Write interface {
	Action
	isWrite()
}

type write struct{}

func (write) isAction() {}
func (write) isWrite()  {}

type (
	// CreateNode registers a node, under the given UUID if there is one.
	CreateNode struct {
		write
		UUID   string
		Fields UpdateNode
	}
	// DeleteNode removes the node and its ports.
	DeleteNode struct{ write }
	// SetState sends a verb.
	SetState struct {
		write
		Verb         Verb
		ConfigDrive  *ConfigDrive
		CustomMethod string
		// Tasks are for Clean and Service.
		Tasks Tasks
	}
	// SetRAIDTarget tells Ironic the volumes that a cleaning is to build. It touches no disk.
	SetRAIDTarget struct {
		write
		RAID RAID
	}
	// SetPower asks for a power change.
	SetPower struct {
		write
		Target PowerState
	}
	// SetMaintenance starts maintenance, or ends it if Reason is empty.
	SetMaintenance struct {
		write
		Reason string
	}
	// AddTrait adds one trait.
	AddTrait struct {
		write
		Trait string
	}
	// RemoveTrait removes one trait.
	RemoveTrait struct {
		write
		Trait string
	}
	// CreatePort adds a port.
	CreatePort struct {
		write
		Port Port
	}
	// EnablePXE lets a port boot from the network.
	EnablePXE struct {
		write
		Port Port
	}
	// DeletePort removes a port.
	DeletePort struct {
		write
		Port Port
	}
)

// UpdateNode changes fields of a node, all or none. A nil field is left alone; an empty text clears it.
type UpdateNode struct {
	write
	Name           *string
	Description    *string
	Driver         *string
	ResourceClass  *string
	ConductorGroup *string
	NetworkData    *string
	Interfaces     Edits
	DriverInfo     Edits
	Properties     Edits
	// Secrets are entries of driver_info that must never be shown.
	Secrets         Settings
	AutomatedClean  *bool
	DisablePowerOff *bool
	Protected       *bool
	RetiredReason   *string
	// InstanceUUID fails the whole update if the node has another, which makes it a guard as well as a binding.
	InstanceUUID *string
	Host         *HostRecord
	Claim        *ClaimRecord
	// Deployment replaces the image settings in instance_info.
	Deployment *Deployment
	// DeployInterface overrides the node's own, in instance_info.
	DeployInterface *string
	// ClearInstance removes the claim's record and image settings, and the data image's record.
	ClearInstance  bool
	DataImage      *DataImageRecord
	ClearDataImage bool
}

// Edits change some entries of a field and keep the rest.
type Edits struct {
	Set    Settings `json:"set,omitempty"`
	Remove []string `json:"remove,omitempty"`
}

func (e Edits) empty() bool { return len(e.Set) == 0 && len(e.Remove) == 0 }

func ask(name string, q Question) Step { return Step{Name: name, Action: q} }

func do(name string, w Write) Step { return Step{Name: name, Action: w} }

func send(name string, verb Verb) Step { return do(name, SetState{Verb: verb}) }

// changed is the wanted value if the node has another, and else nil.
func changed[T comparable](observed, wanted T) *T {
	if observed == wanted {
		return nil
	}
	return &wanted
}
