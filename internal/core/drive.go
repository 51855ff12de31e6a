package core

import "strings"

// Medium is what a BMC's virtual CD drive holds.
type Medium string

// Kinds of medium. Ironic gives the BMC a copy named after the node, so one data image looks like another.
const (
	// UnknownMedium is the answer of an Ironic that is too old to read the drive.
	UnknownMedium Medium = ""
	NoDrive       Medium = "no drive"
	NoMedium      Medium = "none"
	DataMedium    Medium = "data image"
	OtherMedium   Medium = "other"
)

// Drive is the result of reading the virtual CD drive. Problem is empty if the BMC answered.
type Drive struct {
	Holds   Medium `json:"holds,omitempty"`
	Problem string `json:"-"`
}

type (
	// ReadDrive fills Drive. Ironic locks the node and logs in to the BMC for it.
	ReadDrive struct{ question }
	// InsertMedium puts an ISO into the drive. Ironic answers before it has tried, and reports a failure in LastError.
	InsertMedium struct {
		write
		URL string
	}
	// EjectMedium empties the drive, and is answered as InsertMedium is.
	EjectMedium struct{ write }
)

const (
	readDriveStep = "read the virtual CD drive"
	insertStep    = "attach the image"
	ejectStep     = "eject the data image"

	driveAdvice = "Check that Ironic can reach the host's BMC, then apply again."
)

func (n *Node) hasVirtualMedia() bool { return strings.Contains(n.Interfaces["management"], "redfish") }

// DriveReadable reports whether a plan may have Ironic ask the BMC about its drive.
func (n *Node) DriveReadable() bool {
	return n.hasVirtualMedia() && n.State.AtRest() && !n.Maintenance && !n.Detached() && !n.Paused()
}

// DriveProblem is why the drive could not be read, in words fit for a tenant, or empty.
func (o Observed) DriveProblem() string {
	if o.Drive == nil {
		return ""
	}
	return o.Node.hideBMC(o.Drive.Problem)
}

// mayHoldData is false once the drive has been seen without a data image.
func (d *Drive) mayHoldData() bool {
	return d == nil || d.Holds == DataMedium || d.Holds == UnknownMedium
}

// readDrive is zero once Drive holds an answer.
func (o Observed) readDrive(advice string) Step {
	switch {
	case o.Drive == nil:
		return ask(readDriveStep, ReadDrive{})
	case o.Drive.Problem != "":
		return failed(readDriveStep, o.Drive.Problem, advice)
	}
	return Step{}
}

// eject is zero once the drive is known to hold no data image. A medium that got there by other means stays.
func (o Observed) eject(advice string) Step {
	tried := o.tried(ejectStep)
	if tried && o.Node.LastError != "" {
		return failed(ejectStep, o.Node.LastError, advice)
	}
	return firstOf(func() Step { return o.readDrive(advice) }, func() Step {
		switch {
		case !tried && o.Drive.mayHoldData():
			return do(ejectStep, EjectMedium{})
		case o.Drive.Holds == DataMedium:
			return failed(ejectStep, "Ironic reported no error, but the BMC still has the medium", advice)
		}
		return Step{}
	})
}

// insert is zero once the image is in a drive that was empty.
func (o Observed) insert(url string) Step {
	const advice = "Check the URL, that Ironic can download it, and that the BMC can reach Ironic's HTTP server. Then apply again."
	tried := o.tried(insertStep)
	if tried && o.Node.LastError != "" {
		return failed(insertStep, o.Node.LastError, advice)
	}
	return firstOf(func() Step { return o.readDrive(driveAdvice) }, func() Step {
		switch {
		case !tried && o.Drive.Holds != DataMedium:
			return do(insertStep, InsertMedium{URL: url})
		case o.Drive.Holds == NoMedium:
			return failed(insertStep, "Ironic reported no error, but the BMC's drive is empty", advice)
		}
		return Step{}
	})
}

// ejectData comes before an undeploy, which makes Ironic forget the data image's record, and may leave the medium for
// the machine's next user. Without a record it costs no request.
func (o Observed) ejectData(advice string) Step {
	if o.Node.DataImage == nil {
		return Step{}
	}
	return o.eject(advice)
}

// driveAfter is the drive once Ironic has carried out the write.
func driveAfter(drive *Drive, w Write) *Drive {
	switch w.(type) {
	case InsertMedium:
		return &Drive{Holds: DataMedium}
	case EjectMedium:
		return &Drive{Holds: NoMedium}
	}
	return drive
}
