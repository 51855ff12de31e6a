package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

type serverReport struct {
	PoweredOn bool `json:"powered_on"`
	// Disks maps each disk's name in the ramdisk's first boot to its content.
	Disks map[string]string `json:"disks"`
	// Data and Overwrites have what can be read on each disk, and how often all of it was overwritten.
	Data          map[string][]string `json:"data"`
	Overwrites    map[string]int      `json:"overwrites"`
	InsertedMedia string              `json:"inserted_media"`
	FailedLogins  int                 `json:"failed_logins"`
	sim.Record
}

func record(ctx context.Context, arguments []string) error {
	if len(arguments) != 1 {
		return errors.New("name one server, such as server1")
	}
	return askAbout(ctx, http.MethodGet, arguments[0], nil)
}

// askAbout sends a request about one server to the running lab, and prints the answer.
func askAbout(ctx context.Context, method, server string, query url.Values) error {
	running, err := findDaemon()
	if err != nil {
		return err
	}
	if running == nil {
		return errors.New("no lab is running: start one with `go run ./lab up`")
	}
	request, err := http.NewRequestWithContext(ctx, method, running.RecordsURL+url.PathEscape(server)+"?"+query.Encode(), nil)
	if err != nil {
		return err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("there is no server %q: %s lists them", server, manifestPath)
	}
	_, err = io.Copy(os.Stdout, response.Body)
	return err
}

func recordHandler(servers map[string]*sim.Server) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		server, found := servers[strings.TrimPrefix(r.URL.Path, "/")]
		if !found {
			http.NotFound(w, r)
			return
		}
		if r.Method == http.MethodPut {
			server.SetFaults(namedFaults[r.URL.Query().Get(faultParameter)])
			return
		}
		report := serverReport{
			PoweredOn:     server.PoweredOn(),
			Disks:         map[string]string{},
			Data:          map[string][]string{},
			Overwrites:    map[string]int{},
			InsertedMedia: server.InsertedMedia(),
			FailedLogins:  server.FailedLogins(),
			Record:        server.Record(),
		}
		// A list even when empty, so that scripts can count it.
		report.EraseKinds = append([]sim.EraseKind{}, report.EraseKinds...)
		for _, disk := range server.Disks() {
			report.Disks[disk.Name] = disk.Content
			report.Data[disk.Name] = append([]string{}, disk.Data...)
			report.Overwrites[disk.Name] = disk.Overwrites
		}
		encoder := json.NewEncoder(w)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(report) // It fails only if the client has gone.
	})
}
