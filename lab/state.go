package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"
)

// The running lab's files, under the current folder.
const (
	labDir       = ".lab"
	manifestPath = labDir + "/lab.json"
	daemonPath   = labDir + "/daemon.json"
	lockPath     = labDir + "/lock"
	logPath      = labDir + "/lab.log"
)

// manifest is what people need to write HCL against the lab.
type manifest struct {
	IronicEndpoint    string           `json:"ironic_endpoint"`
	ImageURL          string           `json:"image_url"`
	ImageChecksum     string           `json:"image_checksum"`
	NextImageURL      string           `json:"next_image_url"`
	NextImageChecksum string           `json:"next_image_checksum"`
	ISOURL            string           `json:"iso_url"`
	FirmwareURL       string           `json:"firmware_url"`
	Servers           []manifestServer `json:"servers"`
	Kubeconfig        string           `json:"kubeconfig,omitempty"`
}

type manifestServer struct {
	Name       string `json:"name"`
	BMCAddress string `json:"bmc_address"`
	Username   string `json:"username"`
	Password   string `json:"password"`
	MAC        string `json:"mac"`
	// Replays is the maker and model of the recorded machine, for a server that replays one.
	Replays string `json:"replays,omitempty"`
}

// daemon identifies the process that runs the lab in the background.
type daemon struct {
	PID int `json:"pid"`
	// Birth tells it from a later process that is given the same ID.
	Birth string `json:"birth"`
	// RecordsURL, plus a server's name, serves that server's record.
	RecordsURL string   `json:"records_url"`
	Settings   settings `json:"settings"`
}

// findDaemon returns the running lab's process, or nil if there is none.
func findDaemon() (*daemon, error) {
	found, err := readJSON[daemon](daemonPath)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil || !found.alive() {
		return nil, err
	}
	return &found, nil
}

func (d daemon) alive() bool {
	return d.Birth != "" && birth(d.PID) == d.Birth
}

// birth returns the boot and the clock tick in which a process started, or ""
// if it is not running.
func birth(pid int) string {
	stat, statErr := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	boot, bootErr := os.ReadFile("/proc/sys/kernel/random/boot_id")
	if statErr != nil || bootErr != nil {
		return ""
	}
	// Fields are counted from after the program's name, which may hold spaces.
	const state, startTime = 0, 19
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) <= startTime || fields[state] == "Z" {
		return ""
	}
	return strings.TrimSpace(string(boot)) + "/" + fields[startTime]
}

func readJSON[T any](path string) (T, error) {
	var value T
	content, err := os.ReadFile(path)
	if err != nil {
		return value, err
	}
	if err := json.Unmarshal(content, &value); err != nil {
		return value, fmt.Errorf("reading %s: %w", path, err)
	}
	return value, nil
}

// writeJSON renames the file into place, so that a reader sees all of it or none.
func writeJSON[T any](path string, value T) error {
	content, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path+".new", append(content, '\n'), 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

func removeState() error {
	return errors.Join(os.RemoveAll(manifestPath), os.RemoveAll(daemonPath), os.RemoveAll(kubeconfigPath))
}
