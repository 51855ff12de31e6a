package step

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
	Medium Medium `json:"holds,omitempty"`
	// BootsFromIt says that the machine is set to boot from the drive every time. It is read only if the question asks for it.
	BootsFromIt bool   `json:"boots,omitempty"`
	Problem     string `json:"-"`
}

type (
	// ReadDrive fills Drive. Ironic locks the node and logs in to the BMC for it.
	ReadDrive struct {
		question
		WithBootDevice bool
	}
	// InsertMedium puts an ISO into the drive. Ironic answers before it has tried, and reports a failure in LastError.
	InsertMedium struct {
		write
		URL string
	}
	// EjectMedium empties the drive, and is answered as InsertMedium is.
	EjectMedium struct {
		write
		// Ramdisk says that the medium is the deploy ramdisk, of which a plan need not tell.
		Ramdisk bool `json:",omitempty"`
	}
)

func (InsertMedium) describe() description { return describeMedium(DataMedium, insertStep) }

func (e EjectMedium) describe() description {
	if e.Ramdisk {
		return describeMedium(NoMedium, "")
	}
	return describeMedium(NoMedium, ejectStep)
}

func describeMedium(after Medium, words string) description {
	return description{
		effect: harmless, reply: InBackground, words: say(words),
		model:    func(w *World) { w.Node.Locked, w.Node.LastError, w.Drive = true, "", &Drive{Medium: after} },
		outdates: func(o *Observed) { o.Drive = nil },
	}
}

const (
	readDriveStep = "read the virtual CD drive"
	insertStep    = "attach the image"
	ejectStep     = "eject the data image"
	// InsertKey is the key of the request that puts a medium in.
	InsertKey Key = "insert"

	// DriveAdvice follows a failure of the virtual CD drive.
	DriveAdvice = "Check that Ironic can reach the host's BMC, then apply again."
)

// DriveProblem is why the drive could not be read, in words fit for a tenant, or empty.
func (o Observed) DriveProblem() string {
	if o.Drive == nil {
		return ""
	}
	return o.Node.HideBMC(o.Drive.Problem)
}

// MayHaveData is false once the drive has been seen without a data image.
func (d *Drive) MayHaveData() bool {
	return d == nil || d.Medium == DataMedium || d.Medium == UnknownMedium
}

// ReadDrive is zero once Drive holds an answer.
func (o Observed) ReadDrive(advice string) Step { return o.AskOfDrive(ReadDrive{}, advice) }

// AskOfDrive is ReadDrive for a caller that may need the boot device too.
func (o Observed) AskOfDrive(q ReadDrive, advice string) Step {
	switch {
	case o.Drive == nil:
		return Ask(readDriveStep, q)
	case o.Drive.Problem != "":
		return Fail(readDriveStep, o.Drive.Problem, advice)
	}
	return Step{}
}

// Eject is zero once the drive is known to hold no data image. A medium that got there by other means stays.
func (o Observed) Eject(advice string) Step {
	tried := o.Tried(KeyOf(EjectMedium{}))
	if tried && o.Node.LastError != "" {
		return Fail(ejectStep, o.Node.LastError, advice)
	}
	return o.ReadDrive(advice).OrElse(func() Step {
		switch {
		case !tried && o.Drive.MayHaveData():
			return Do(ejectStep, EjectMedium{})
		case o.Drive.Medium == DataMedium:
			return Fail(ejectStep, "Ironic reported no error, but the BMC still has the medium", advice)
		}
		return Step{}
	})
}

// Insert is zero once the image is in a drive that was empty.
func (o Observed) Insert(url string) Step {
	const advice = "Check the URL, that Ironic can download it, and that the BMC can reach Ironic's HTTP server. Then apply again."
	tried := o.Tried(InsertKey)
	if tried && o.Node.LastError != "" {
		return Fail(insertStep, o.Node.LastError, advice)
	}
	return o.ReadDrive(DriveAdvice).OrElse(func() Step {
		switch {
		case !tried && o.Drive.Medium != DataMedium:
			return Do(insertStep, InsertMedium{URL: url}).As(InsertKey)
		case o.Drive.Medium == NoMedium:
			return Fail(insertStep, "Ironic reported no error, but the BMC's drive is empty", advice)
		}
		return Step{}
	})
}

// EjectData comes before an undeploy, which makes Ironic forget the data image's record, and may leave the medium for
// the machine's next user. Without a record it costs no request.
func (o Observed) EjectData(advice string) Step {
	if o.Node.DataImage == nil {
		return Step{}
	}
	return o.Eject(advice)
}
