package step

// Question is an action that only reads. Its answer goes into Observed.
type Question interface {
	Action
	isQuestion()
}

type question struct{}

func (question) isAction() {}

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
		// MayBePartial asks only for the hosts that have no consumer. Such a listing is never fresh.
		MayBePartial bool
	}
	// ReadRegistry fills Registry.
	ReadRegistry struct {
		question
		Fresh bool
		// Managers asks for those too. Without it a project's credentials, to which no policy applies, read nothing.
		Managers bool
	}
	// ListPorts fills Ports.
	ListPorts struct{ question }
	// ReadInventory fills Inventory.
	ReadInventory struct{ question }
	// CheckBMC has Ironic log in to the BMC, and fills BMC.
	CheckBMC struct{ question }
	// ReadBIOS fills BIOS.
	ReadBIOS struct{ question }
	// ReadFirmware fills Firmware.
	ReadFirmware struct{ question }
	// ReadDriver fills Driver.
	ReadDriver struct {
		question
		Name string
		// IfAllowed takes every interface to be enabled where the credentials may not read drivers.
		IfAllowed bool
	}
)

// Ask is the step that asks a question.
func Ask(name string, q Question) Step { return Step{Name: name, Action: q} }

// AskBIOS is the step that reads the BIOS settings.
func AskBIOS() Step { return Ask("read the BIOS settings", ReadBIOS{}) }

// AskFirmware is the step that reads the firmware versions.
func AskFirmware() Step { return Ask("read the firmware versions", ReadFirmware{}) }
