package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http/httptest"
	"os"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cluster"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

// serveCommand is what up runs in the background.
const serveCommand = "serve"

// serve runs a lab until it is told to stop.
func serve(ctx context.Context, arguments []string) error {
	wanted, err := parseSettings(arguments)
	if err != nil {
		return err
	}
	recordings, err := loadRecordings(wanted.Recordings.list())
	if err != nil {
		return err
	}
	options := wanted.options()
	options.Dir = labDir
	lab, err := site.Start(ctx, options)
	if err != nil {
		return err
	}
	defer lab.Close()

	contents, servers := populate(lab, wanted.Servers, recordings...)
	if wanted.Kubernetes {
		kubernetes, err := cluster.Start(ctx)
		if err != nil {
			return err
		}
		defer kubernetes.Close()
		if err := populateCluster(ctx, kubernetes, &contents); err != nil {
			return err
		}
	}
	records := httptest.NewServer(recordHandler(servers))
	defer records.Close()

	self := daemon{PID: os.Getpid(), Birth: birth(os.Getpid()), RecordsURL: records.URL + "/", Settings: wanted}
	if self.Birth == "" {
		return errors.New("cannot read this process's start time from /proc, so it could not be stopped safely")
	}
	if err := writeJSON(daemonPath, self); err != nil {
		return err
	}
	// The manifest comes last: it is what up waits for.
	if err := writeJSON(manifestPath, contents); err != nil {
		return err
	}
	<-ctx.Done()
	return removeState()
}

// populate adds count servers to a lab, and one more for each recording. It returns the lab's description.
func populate(lab *site.Site, count int, recordings ...*sim.Recording) (manifest, map[string]*sim.Server) {
	contents := manifest{IronicEndpoint: lab.Endpoint, ImageURL: lab.ImageURL, ImageChecksum: lab.ImageChecksum, ISOURL: lab.ISOURL}
	contents.FirmwareURL = lab.AddFirmware("bios", "2.0")
	contents.NextImageURL, contents.NextImageChecksum = lab.AddImage("next")
	servers := map[string]*sim.Server{}
	add := func(name, replays string, recording *sim.Recording) {
		server := lab.AddServerWith(name, sim.Hardware{OverwriteTime: sim.VisibleOverwrite, Recording: recording})
		servers[server.Name] = server
		contents.Servers = append(contents.Servers, manifestServer{
			Name: server.Name, BMCAddress: server.BMCAddress(), Username: server.Username, Password: server.Password, MAC: server.MAC,
			Replays: replays,
		})
	}
	for i := range count {
		add(fmt.Sprintf("server%d", i+1), "", nil)
	}
	for i, recording := range recordings {
		add(fmt.Sprintf("replay%d", i+1), cmp.Or(recording.Model(), "a machine with no model"), recording)
	}
	return contents, servers
}
