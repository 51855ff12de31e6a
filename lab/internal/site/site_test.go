package site_test

import (
	"net/http"
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func start(t *testing.T, options site.Options) *site.Site {
	t.Helper()
	lab, err := site.Start(t.Context(), options)
	require.NoError(t, err)
	t.Cleanup(func() {
		log, err := os.ReadFile(lab.LogPath())
		assert.NoError(t, err)
		assert.NotContains(t, string(log), "database is locked")
		lab.Close()
	})
	return lab
}

func TestNewestIronic(t *testing.T) {
	t.Parallel()
	lab := start(t, site.Options{CustomDeploy: true})
	// These mostly wait, so all run at once, which t.Parallel would not allow.
	var running sync.WaitGroup
	for name, scenario := range map[string]func(*testing.T, ironic){
		"life cycle":         lifeCycle,
		"ready-made ISO":     readyMadeISO,
		"custom deploy":      customDeploy,
		"network boot":       networkBoot,
		"failed deploys":     failedDeploys,
		"failed cleaning":    failedCleaning,
		"failed inspections": failedInspections,
		"BMC faults":         bmcFaults,
		"fake hardware":      fakeHardware,
		"other drivers":      otherDrivers,
		"default interfaces": defaultInterfaces,
		"IPMI":               ipmi,
	} {
		running.Go(func() { t.Run(name, func(t *testing.T) { scenario(t, ironic{t: t, lab: lab}) }) })
	}
	running.Wait()
}

func lifeCycle(t *testing.T, c ironic) {
	server, n := c.enrol("main", object{"inspect_interface": "agent", "firmware_interface": "redfish"})
	n.move("inspect", "manageable", nil)
	assert.Contains(t, string(c.call(http.MethodGet, n.path+"/inventory", nil)), "main-disk1")

	server.SetDiskContent(1, "old")
	n.move("provide", "available", nil)
	assert.Empty(t, server.Disks()[1].Content)

	n.set("/instance_info", object{"image_source": c.lab.ImageURL, "image_checksum": c.lab.ImageChecksum})
	state := n.move("active", "active", object{"configdrive": object{
		"user_data": "#cloud-config\n", "meta_data": object{"role": "web"}, "network_data": object{"links": []string{}},
	}})
	assert.Empty(t, state.Parent)
	assert.Equal(t, []sim.Write{{ImageURL: c.lab.ImageURL, Checksum: c.lab.ImageChecksum, ConfigDrive: sim.ConfigDrive{
		UserData:    "#cloud-config\n",
		MetaData:    object{"role": "web", "name": "main", "uuid": state.UUID},
		NetworkData: object{"links": []any{}},
	}}}, server.Record().Writes)

	server.SetDiskContent(1, "data")
	second, _ := c.lab.AddImage("second")
	n.set("/instance_info", object{"image_source": second, "image_checksum": second + ".sha256sum"})
	n.move("rebuild", "active", nil)
	assert.Equal(t, second, server.Disks()[0].Content)
	assert.Equal(t, "data", server.Disks()[1].Content)

	n.move("deleted", "available", nil)
	ramdisk := sim.Boot{Source: sim.BootRamdisk}
	assert.Equal(t, []sim.Boot{
		ramdisk, ramdisk,
		ramdisk, {Source: sim.BootDisk, Image: c.lab.ImageURL},
		ramdisk, {Source: sim.BootDisk, Image: second},
		ramdisk,
	}, server.Record().Boots)
	assert.Equal(t, []sim.EraseKind{sim.EraseFull, sim.EraseFull}, server.Record().EraseKinds, "stock Ironic shreds")
	assert.False(t, server.PoweredOn())
	assert.Empty(t, server.InsertedMedia())
}

func readyMadeISO(t *testing.T, c ironic) {
	server, n := c.enrol("iso", object{"inspect_interface": "agent", "deploy_interface": "ramdisk"})
	n.set("/driver_info/deploy_iso", c.lab.ISOURL)
	n.move("inspect", "manageable", nil)
	n.move("provide", "available", nil)
	n.set("/instance_info", object{"boot_iso": c.lab.ISOURL, "capabilities": object{"secure_boot": "true"}})
	n.move("active", "active", nil)

	ramdisk := sim.Boot{Source: sim.BootRamdisk}
	assert.Equal(t, []sim.Boot{ramdisk, ramdisk, {Source: sim.BootLiveISO, Image: c.lab.ISOURL}}, server.Record().Boots)
	assert.Equal(t, c.lab.ISOURL, server.InsertedMedia())
	assert.True(t, server.SecureBoot())
}

func customDeploy(t *testing.T, c ironic) {
	server, n := c.enrol("custom", object{
		"deploy_interface": "custom-agent", "inspect_interface": "redfish", "automated_clean": false,
		"properties": object{"capabilities": "boot_mode:bios", "root_device": object{"rotational": true}},
	})
	n.move("inspect", "manageable", nil)
	assert.Contains(t, string(c.call(http.MethodGet, n.path+"/inventory", nil)), server.MAC)
	n.move("provide", "available", nil)
	n.move("active", "active", object{"deploy_steps": []object{
		{"interface": "deploy", "step": sim.CustomStep, "args": object{}, "priority": 80},
	}})
	assert.Equal(t, []string{sim.CustomStep}, server.Record().CustomSteps)
	assert.Equal(t, sim.CustomStep, server.Disks()[1].Content)
	assert.Equal(t, "bios", server.BootMode())
}

func networkBoot(t *testing.T, c ironic) {
	server, n := c.enrol("network", object{"boot_interface": "ipxe"})
	c.call(http.MethodPost, "/ports", object{"node_uuid": n.state().UUID, "address": server.MAC})
	n.move("provide", "available", nil)
	assert.Equal(t, 1, server.Record().Erases)

	server, n = c.enrol("uefi-http", object{"boot_interface": "redfish-https"})
	n.move("provide", "available", nil)
	assert.Equal(t, 1, server.Record().Erases)
}

func failedDeploys(t *testing.T, c ironic) {
	server, n := c.enrol("bad-deploy", object{"automated_clean": false})
	n.move("provide", "available", nil)
	_, otherChecksum := c.lab.AddImage("other")
	n.set("/instance_info", object{"image_source": c.lab.ImageURL, "image_checksum": otherChecksum})

	server.SetFaults(sim.Faults{FailMediaInsert: true})
	n.move("active", "deploy failed", nil)
	assert.Contains(t, n.history(), "Simulated virtual media failure")

	server.SetFaults(sim.Faults{StallWrite: true})
	n.move("active", "wait call-back", nil)
	server.SetFaults(sim.Faults{FailWrite: true})
	n.await("deploy failed")
	assert.Contains(t, n.history(), "simulated write failure")

	server.SetFaults(sim.Faults{})
	n.move("active", "deploy failed", nil)
	assert.Contains(t, n.history(), "failed to verify against checksum")

	n.set("/instance_info/root_device", object{"serial": "s== missing"})
	n.move("active", "deploy failed", nil)
	assert.Contains(t, n.history(), "No suitable device")
	assert.Empty(t, server.Record().Writes)
}

func failedCleaning(t *testing.T, c ironic) {
	server, n := c.enrol("bad-clean", nil)
	server.SetFaults(sim.Faults{StallAgent: true})
	n.move("provide", "clean wait", nil)
	server.SetFaults(sim.Faults{FailErase: true})
	assert.Contains(t, n.await("clean failed").LastError, "simulated erase failure")
	assert.Zero(t, server.Record().Erases)
}

func failedInspections(t *testing.T, c ironic) {
	for _, inspector := range []string{"agent", "redfish"} {
		server, n := c.enrol("bad-"+inspector, object{"inspect_interface": inspector})
		server.SetFaults(sim.Faults{FailInspection: true})
		n.move("inspect", "inspect failed", nil)
		assert.Contains(t, n.history(), "imulated inspection failure")
	}
}

func bmcFaults(t *testing.T, c ironic) {
	server := c.lab.AddServer("bad-bmc")
	server.SetCredentials("admin", "changed")
	n := c.create(redfishNode(server, nil))
	assert.Contains(t, n.move("manage", "enroll", nil).LastError, "401")
	assert.Positive(t, server.FailedLogins())

	n.set("/driver_info/redfish_password", "changed")
	server.SetFaults(sim.Faults{BMCDown: true})
	assert.Contains(t, n.move("manage", "enroll", nil).LastError, "Unable to connect")

	server.SetFaults(sim.Faults{RefuseSoftPowerOff: true})
	n.move("manage", "manageable", nil)
	n.power("power on")
	n.power("soft power off")
	assert.Contains(t, n.history(), "returned code 400")
	server.SetFaults(sim.Faults{})
	n.power("soft power off")
	assert.Equal(t, []sim.PowerOff{sim.SoftPowerOff}, server.Record().PowerOffs)
}

func fakeHardware(_ *testing.T, c ironic) {
	n := c.create(object{"driver": "fake-hardware"})
	n.move("manage", "manageable", nil)
	n.move("provide", "available", nil)
	n.move("active", "active", nil)
	n.move("deleted", "available", nil)
}

func defaultInterfaces(t *testing.T, c ironic) {
	for driver, want := range map[string]string{"redfish": "autodetect", "ipmi": "autodetect", "fake-hardware": "fake"} {
		assert.Equal(t, want, c.create(object{"driver": driver}).state().DeployInterface, driver)
	}
}

func otherDrivers(_ *testing.T, c ironic) {
	for _, boot := range []string{"ipxe", "idrac-redfish-virtual-media"} {
		c.enrol("dell-"+boot, object{
			"driver": "idrac", "boot_interface": boot, "firmware_interface": "redfish", "inspect_interface": "agent",
			"power_interface": "idrac-redfish", "management_interface": "idrac-redfish", "raid_interface": "idrac-redfish",
			"bios_interface": "idrac-redfish", "vendor_interface": "idrac-redfish",
		})
	}
}

func ipmi(t *testing.T, c ironic) {
	server, err := c.lab.AddIPMIServer(t.Context(), "ipmi")
	require.NoError(t, err)
	n := c.create(object{"driver": "ipmi", "boot_interface": "ipxe", "raid_interface": "no-raid", "driver_info": object{
		"ipmi_address": "127.0.0.1", "ipmi_port": server.Port, "ipmi_username": server.Username, "ipmi_password": "wrong",
	}})
	assert.Contains(t, n.move("manage", "enroll", nil).LastError, "IPMI call failed")
	n.set("/driver_info/ipmi_password", server.Password)
	n.move("manage", "manageable", nil)
	c.call(http.MethodPut, n.path+"/management/boot_device", object{"boot_device": "pxe"})
	assert.Contains(t, string(c.call(http.MethodGet, n.path+"/management/boot_device", nil)), "pxe")
	for _, off := range []string{"power off", "soft power off"} {
		assert.Empty(t, n.power("power on").LastError)
		assert.True(t, server.PoweredOn())
		assert.Empty(t, n.power(off).LastError)
		assert.False(t, server.PoweredOn())
	}
}

func TestIronic21_Long(t *testing.T) {
	t.Parallel()
	c := ironic{t: t, lab: start(t, site.Options{Release: site.Ironic21})}
	fakeHardware(t, c)
	server, n := c.enrol("old", object{"inspect_interface": "redfish"})
	n.move("inspect", "manageable", nil)
	n.move("provide", "available", nil)
	n.set("/instance_info", object{"image_source": c.lab.ImageURL, "image_checksum": c.lab.ImageChecksum})
	n.move("active", "active", object{"configdrive": object{"user_data": "hello"}})
	require.Len(t, server.Record().Writes, 1)
	assert.Equal(t, "hello", server.Record().Writes[0].UserData)
}

func TestUncorrectedWithLoginAndRestarts_Long(t *testing.T) {
	t.Parallel()
	login := &site.Credentials{Username: "operator", Password: "secret"}
	lab := start(t, site.Options{Uncorrected: true, BasicAuth: login})
	status, _ := ironic{t: t, lab: lab}.try(http.MethodGet, "/nodes", nil)
	assert.Equal(t, http.StatusUnauthorized, status)

	n := ironic{t: t, lab: lab, login: login}.create(object{"driver": "fake-hardware"})
	n.set("/description", "patched")
	lab.StopIronic()
	require.NoError(t, lab.StartIronic(t.Context()))
	assert.Equal(t, n.state().UUID, n.state().Parent, "Debian's fault makes a patched node its own parent")

	require.NoError(t, lab.EmptyDatabase(t.Context()))
	status, _ = n.try(http.MethodGet, n.path, nil)
	assert.Equal(t, http.StatusNotFound, status)
}
