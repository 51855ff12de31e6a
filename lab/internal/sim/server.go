// Package sim simulates servers for a real Ironic to manage. Each has a Redfish
// BMC, runs an agent when it boots the deploy ramdisk, keeps a record of what
// was done to it, and can be told to fail.
package sim

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"sync"
)

// Options describes a server and its place in the lab.
type Options struct {
	Name string
	// Number is unique in the lab. MAC and IP addresses derive from it.
	Number int
	// IronicEndpoint is what a ready-made deploy ISO would have built in.
	IronicEndpoint string
	// NetworkBootURL is Ironic's HTTP root, which a DHCP server would name.
	NetworkBootURL string
	Hardware       Hardware
}

// Faults makes a server misbehave. The zero value is a healthy server.
type Faults struct {
	// BMCDown makes the BMC cut every connection.
	BMCDown bool
	// FailWrite fails image writes and custom deploy steps.
	FailWrite      bool
	FailErase      bool
	FailInspection bool
	// FailNextErase fails one erase step, and with it one cleaning, and then clears itself.
	FailNextErase bool
	// StallAgent keeps the agent from calling Ironic, so that the node stays in
	// its wait state. Like the other stalls, it ends when it is cleared.
	StallAgent bool
	// StallWrite keeps image writes and custom deploy steps running.
	StallWrite bool
	StallErase bool
	// RefuseSoftPowerOff answers 400 to a graceful shutdown or restart.
	RefuseSoftPowerOff bool
	// IgnoreSoftPowerOff accepts them and does nothing, as a hung system would.
	IgnoreSoftPowerOff bool
	FailMediaInsert    bool
	// FailRAID refuses to create a volume. IgnoreRAID has the controller accept one and not build it.
	FailRAID, IgnoreRAID bool
	// IgnoreBIOSSettings accepts settings and drops them at the next boot.
	IgnoreBIOSSettings bool
	// StallFlash keeps the task of a firmware update running.
	StallFlash bool
	// FailBurnIn names a burn-in step that fails when its time is up. NoBurnInTools leaves stress-ng and fio out of the ramdisk.
	FailBurnIn    string
	NoBurnInTools bool
	// Health is what the BMC says of the system in place of "OK": "Warning" or "Critical".
	Health string
	// HangingImage is the URL of an image whose system boots and never answers at SystemPort.
	HangingImage string
}

// Server is a simulated machine. Its methods are safe for concurrent use.
type Server struct {
	Name string
	// MAC belongs to the first of two network cards, the one that boots.
	MAC string
	// Username and Password are the BMC's first credentials. SetCredentials
	// leaves these fields alone.
	Username string
	Password string

	options  Options
	plainBMC *httptest.Server
	tlsBMC   *httptest.Server
	// resources serves this machine's Redfish resources, at whichever address it answers.
	resources http.Handler
	agents    sync.WaitGroup

	mu            sync.Mutex
	faults        Faults
	faultsChanged chan struct{}
	account       account
	// answering is the machine at this server's BMC address: itself, until SwapBMCs.
	answering    *Server
	indicatorLED string
	firmware     firmware
	poweredOn    bool
	// stopAgent is nil unless the deploy ramdisk is booted.
	stopAgent    func()
	ramdiskBoots int
	bootedDisk   bool
	// system is nil unless the installed system answers.
	system   *http.Server
	cd       *medium
	disks    []Disk
	data     []datum
	bootDisk int
	volumes  []Volume
	fittings Fittings
	bios     bios
	versions map[string]string
	// updates has the outcome of each firmware update, by the number of its task.
	updates []error
	record  Record
}

// Start starts a server's BMC on two loopback ports. The server is powered off, unless it replays a recording of one that was on.
func Start(options Options) *Server {
	s := &Server{
		Name:          options.Name,
		MAC:           MAC(options.Number, 0),
		Username:      "admin",
		Password:      options.Name + "-bmc-password",
		options:       options,
		faultsChanged: make(chan struct{}),
		firmware:      firmware{Target: targetNone, Enabled: overrideDisabled, Mode: "UEFI"},
		disks:         newDisks(options),
		bios:          newBIOS(),
		indicatorLED:  "Off",
		versions:      map[string]string{"bios": FirmwareVersion, "bmc": BMCVersion},
	}
	s.answering, s.resources = s, s.resourceHandler()
	if recording := options.Hardware.Recording; recording != nil {
		s.becomeRecorded(recording)
	}
	s.SetCredentials(s.Username, s.Password)

	bmc := s.bmcHandler()
	s.plainBMC = httptest.NewServer(bmc)
	s.tlsBMC = httptest.NewUnstartedServer(bmc)
	// Clients are expected to reject the certificate; that is not worth a log line.
	s.tlsBMC.Config.ErrorLog = log.New(io.Discard, "", 0)
	s.tlsBMC.StartTLS()
	return s
}

// Close stops the BMC and the agent. The record stays readable.
func (s *Server) Close() {
	s.plainBMC.Close()
	s.tlsBMC.Close()
	s.mu.Lock()
	s.haltLocked()
	s.mu.Unlock()
	s.agents.Wait()
}

// BMCAddress returns the address of the BMC over plain HTTP.
func (s *Server) BMCAddress() string {
	return s.scheme() + s.RedfishURL() + s.SystemPath()
}

// TLSBMCAddress returns the address of the same BMC over HTTPS, with a
// self-signed certificate.
func (s *Server) TLSBMCAddress() string {
	return s.scheme() + s.tlsBMC.URL + s.SystemPath()
}

// scheme starts a BMC address. A recorded BMC that has no CD drive boots from the network.
func (s *Server) scheme() string {
	if recording := s.options.Hardware.Recording; recording != nil && !recording.hasCD() {
		return "redfish+"
	}
	return "redfish-virtualmedia+"
}

// RedfishURL returns what Ironic calls redfish_address.
func (s *Server) RedfishURL() string {
	return s.plainBMC.URL
}

// SystemPath returns what Ironic calls redfish_system_id.
func (s *Server) SystemPath() string {
	if recording := s.options.Hardware.Recording; recording != nil {
		return recording.systemPath()
	}
	return systemPath
}

// SetFaults replaces the server's faults.
func (s *Server) SetFaults(faults Faults) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = faults
	s.syncSystemLocked()
	close(s.faultsChanged)
	s.faultsChanged = make(chan struct{})
}

// currentFaults also returns a channel that is closed when the faults change.
func (s *Server) currentFaults() (Faults, <-chan struct{}) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.faults, s.faultsChanged
}
