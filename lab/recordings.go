package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// folders is a flag that can be given several times. It is one text, joined as PATH is, so that settings stay comparable.
type folders string

func (f *folders) String() string { return string(*f) }

// Set adds one folder, or several that are joined as in PATH.
func (f *folders) Set(text string) error {
	if text == "" {
		return errors.New("name a folder")
	}
	*f = folders(strings.Join(append(f.list(), text), string(filepath.ListSeparator)))
	return nil
}

func (f *folders) list() []string { return filepath.SplitList(string(*f)) }

// loadRecordings reads each folder's recording. It refuses two of one machine, since Ironic gives a MAC address to one node only.
func loadRecordings(names []string) (recordings []*sim.Recording, err error) {
	folderOf := map[string]string{}
	for _, name := range names {
		if info, err := os.Stat(name); err != nil || !info.IsDir() {
			return nil, fmt.Errorf("cannot replay %q: there is no such folder", name)
		}
		recording, err := sim.LoadRecording(os.DirFS(name))
		if err != nil {
			return nil, fmt.Errorf("cannot replay %q: %w", name, err)
		}
		mac := recording.BootMAC()
		if other, taken := folderOf[mac]; taken && mac != "" {
			return nil, fmt.Errorf("cannot replay both %q and %q: each has the MAC address %s, so they are one machine", other, name, mac)
		}
		folderOf[mac], recordings = name, append(recordings, recording)
	}
	return recordings, nil
}
