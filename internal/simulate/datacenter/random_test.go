package datacenter_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/simulate/datacenter"
)

// A simulation does things in any order, and must not find a panic or a hang in the model itself.
func TestAllWorkEndsWhateverHappensMeanwhile(t *testing.T) {
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 0))
		pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
		s := newSite(t, datacenter.Config{Profile: []datacenter.Profile{datacenter.Stock(), datacenter.Metal3()}[seed%2]})
		m, other, image := s.manageable("a"), s.AddMachine("b"), s.AddImage("os.raw")
		backup := s.Backup()
		send := func(method, path, body string) { s.finish(s.begin(method, "/nodes/a"+path, body)) }
		set := func(path, value string) {
			send("PATCH", "", fmt.Sprintf(`[{"op": "add", "path": %q, "value": %s}]`, path, value))
		}
		s.set("a", "/rescue_interface", `"agent"`)
		s.set("a", "/boot_interface", pick(`"ipxe"`, `"redfish-virtual-media"`))
		s.set("a", "/inspect_interface", pick(`"agent"`, `"redfish"`))
		mishaps := []func(){
			m.KillBMC, m.Mend, m.Mend,
			func() { m.FailNext(datacenter.Work(pick("erase", "deploy", "inspection", "RAID"))) },
			func() { m.StallNext(datacenter.Work(pick("erase", "deploy", "inspection"))) },
			func() { m.SetPower(random.IntN(2) == 0) },
			func() { s.SwapAddresses(m, other) },
			func() { backup = s.Backup() },
			func() { s.Restore(backup) },
			func() { s.wait(5 * time.Minute) },
			func() { send(pick("PUT", "DELETE", "DELETE"), "/maintenance", "") },
			func() {
				send("PUT", "/states/power", `{"target": "`+pick("power on", "power off", "soft rebooting")+`"}`)
			},
			func() { set(pick("/retired", "/automated_clean", "/disable_power_off"), pick("true", "false")) },
		}
		for range 150 {
			s.wait(time.Duration(random.IntN(2000)) * time.Millisecond)
			if random.IntN(5) == 0 {
				mishaps[random.IntN(len(mishaps))]()
				continue
			}
			set("/instance_info", fmt.Sprintf(`{"image_source": %q, "image_checksum": %q}`, image.URL, image.Digest))
			verb := pick(strings.Fields("manage provide clean inspect adopt active rebuild deleted rescue unrescue service abort")...)
			work := steps(pick("deploy.erase_devices", "deploy.inject_files", "raid.delete_configuration", "power.reboot"), "bios.apply_configuration")
			send("PUT", "/states/provision", fmt.Sprintf(`{"target": %q, "rescue_password": "x", %s, %s}`, verb, work, strings.Replace(work, "clean", "service", 1)))
		}
		m.Mend()
		m.SetPower(false)
		other.SetPower(false)
		for range 3 {
			send("DELETE", "/maintenance", "")
			s.wait(5 * time.Minute)
		}
		require.False(t, s.Busy(), "seed %d: %v", seed, s.node("a"))
	}
}
