// Package qemu is a machine that really boots, for the lab's BMC to control. It has UEFI, two equal
// disks and two network cards, and comes with a Debian image to install.
package qemu

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// The machine's memory, and the addresses of its network cards. Only the first card reaches the host.
const (
	RAMMebibytes = 2048
	BootMAC      = "52:54:00:00:00:01"
	SpareMAC     = "52:54:00:00:00:02"
)

// Files in the machine's folder.
const (
	consoleFile      = "console.log"
	isoFile          = "cd.iso"
	monitorSocket    = "monitor.sock"
	efiVariablesFile = "efi-variables.fd"
)

// Machine is one QEMU guest. It is powered on while QEMU runs. Its methods are safe for concurrent use.
type Machine struct {
	Disks [2]Disk

	tools   rootfs.Sandbox
	console *os.File

	mu      sync.Mutex
	process *rootfs.Process
	// sda is the disk that the ramdisk finds first.
	sda   Disk
	boots Boots
}

// Boots counts how often a machine has been started.
type Boots struct {
	FromCD, FromDisk int
}

// NewMachine returns a machine that is off, with blank disks in dir. The calling process must be
// root in a new network namespace, which this sets up.
func (i Installation) NewMachine(ctx context.Context, dir string) (*Machine, error) {
	m := &Machine{tools: rootfs.Sandbox{Root: i.tools, Dir: dir}}
	err := os.MkdirAll(dir, 0o755)
	if err != nil {
		return nil, err
	}
	if err := setUpNetwork(ctx, m.tools); err != nil {
		return nil, err
	}
	if err := m.ReplaceDisks(ctx, DiskBytes); err != nil {
		return nil, err
	}
	m.console, err = os.Create(filepath.Join(dir, consoleFile))
	return m, err
}

// ReplaceDisks gives a machine that is off two blank disks, each of a whole number of mebibytes.
// It also resets the firmware, whose boot entries name the old disks' partitions.
func (m *Machine) ReplaceDisks(ctx context.Context, sizeBytes int64) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.runningLocked() {
		return errors.New("the disks of a running machine cannot be replaced")
	}
	for number := range m.Disks {
		if m.Disks[number], err = newDisk(m.tools, number, sizeBytes); err != nil {
			return err
		}
	}
	m.sda = m.Disks[0]
	return m.tools.Run(ctx, "cp", "/usr/share/OVMF/OVMF_VARS_4M.fd", efiVariablesFile)
}

// Close cuts the power.
func (m *Machine) Close() {
	m.CutPower()
	_ = m.console.Close() // Nothing is buffered.
}

// Console returns what all boots have printed on the serial port, with QEMU's own messages.
func (m *Machine) Console() (string, error) {
	printed, err := os.ReadFile(m.console.Name())
	return string(printed), err
}

// NameSda makes disk /dev/sda in the ramdisk, from its next boot on.
func (m *Machine) NameSda(disk Disk) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.sda = disk
}

// Start boots the ISO at isoURL, or the disks if that is empty. It does nothing while the machine runs.
func (m *Machine) Start(ctx context.Context, isoURL string) (err error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.runningLocked() {
		return nil
	}
	if isoURL != "" {
		if err := download(ctx, isoURL, filepath.Join(m.tools.Dir, isoFile)); err != nil {
			return err
		}
	}
	m.process, err = m.tools.Start(m.console, m.commandLocked(isoURL != "")...)
	if err != nil {
		return err
	}
	if isoURL != "" {
		m.boots.FromCD++
	} else {
		m.boots.FromDisk++
	}
	return nil
}

// Boots returns the count so far.
func (m *Machine) Boots() Boots {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.boots
}

// Running reports whether the power is on.
func (m *Machine) Running() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.runningLocked()
}

func (m *Machine) runningLocked() bool {
	if m.process == nil {
		return false
	}
	select {
	case <-m.process.Done():
		return false
	default:
		return true
	}
}

// CutPower stops the machine at once.
func (m *Machine) CutPower() {
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.process != nil {
		m.process.Kill()
	}
}

// PressPowerButton asks the running system to shut down, and does not wait for that.
func (m *Machine) PressPowerButton(ctx context.Context) error {
	if !m.Running() {
		return nil
	}
	monitor, err := new(net.Dialer).DialContext(ctx, "unix", filepath.Join(m.tools.Dir, monitorSocket))
	if err != nil {
		return err
	}
	defer func() { _ = monitor.Close() }()
	if _, err := io.WriteString(monitor, "system_powerdown\n"); err != nil {
		return err
	}
	// QEMU hangs up once it has read all that was sent.
	if err := monitor.(*net.UnixConn).CloseWrite(); err != nil {
		return err
	}
	_, err = io.Copy(io.Discard, monitor)
	return err
}

func download(ctx context.Context, url, path string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("fetching %s: %s", url, response.Status)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, response.Body)
	return errors.Join(err, file.Close())
}
