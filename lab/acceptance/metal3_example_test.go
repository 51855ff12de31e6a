package acceptance

import (
	"encoding/base64"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

func secretManifest(namespace, name string, keysAndValues ...string) string {
	manifest := fmt.Sprintf("- metadata: {namespace: %s, name: %s}\n  data:\n", namespace, name)
	for i := 0; i < len(keysAndValues); i += 2 {
		manifest += fmt.Sprintf("    %s: %s\n", keysAndValues[i], base64.StdEncoding.EncodeToString([]byte(keysAndValues[i+1])))
	}
	return manifest
}

// Detaching a host in Metal3 deletes its node, so the move starts from running machines that Ironic does not know.
func TestMetal3ExampleThereAndBack_Long(t *testing.T) {
	w := shared(t)
	worker, spare, s := w.inService("worker"), w.server("spare"), w.workspace()
	example := func(name string) string {
		content, err := os.ReadFile("../../examples/metal3/" + name)
		require.NoError(t, err)
		return string(content)
	}
	manifests := strings.NewReplacer(
		"namespace: metal3", "namespace: "+w.namespace, "http://192.0.2.1/debian.qcow2", w.ImageURL,
		"redfish-virtualmedia://192.0.2.11/redfish/v1/Systems/1", worker.BMCAddress(), "52:54:00:00:00:01", worker.MAC,
		"redfish-virtualmedia://192.0.2.12/redfish/v1/Systems/1", spare.BMCAddress(), "52:54:00:00:00:02", spare.MAC,
	).Replace(example("hosts.yaml"))
	require.NotContains(t, manifests, "192.0.2.", "every address must be the lab's")
	s.writeFile("main.tf", example("main.tf"))
	s.writeFile("secrets.yaml", "items:\n- metadata: {namespace: other, name: empty}\n"+
		secretManifest(w.namespace, "worker-bmc", "username", worker.Username, "password", worker.Password+"\n")+
		secretManifest(w.namespace, "spare-bmc", "username", spare.Username, "password", spare.Password)+
		secretManifest(w.namespace, "worker-user-data", "value", "#cloud-config\n"))
	s.env = []string{"IRONIC_ENDPOINT=" + s.proxy.URL}
	apply := func(flags ...string) string {
		return s.expect(0, append([]string{"apply", "-auto-approve"}, flags...)...)
	}
	before := []sim.Record{worker.Record(), spare.Record()}

	extra := func(name, bmc string) string {
		return fmt.Sprintf("  - {metadata: {namespace: %s, name: %s}, spec: {online: false, %s}}\n", w.namespace, name, bmc)
	}
	s.writeFile("hosts.yaml", strings.Replace(manifests, "operationalStatus: detached", "operationalStatus: OK", 1)+
		extra("bare", "")+extra("blank", `bmc: {address: "", credentialsName: ""}`)+extra("lost", "bmc: {address: 127.0.0.1, credentialsName: gone}"))
	output := s.planExpecting(1, "-var=claims=false")
	for _, problem := range []string{
		"Metal3 still manages " + w.id("worker"), w.id("bare") + " has no bmc.address", w.id("blank") + " has no bmc.address",
		"no Secret gone with the username and password of " + w.id("lost"),
	} {
		assert.Contains(t, output, problem)
	}
	s.writeFile("hosts.yaml", manifests)
	apply("-var=claims=true", fmt.Sprintf("-var=new_hosts=[%q]", w.id("worker")))
	s.writeFile("hosts.yaml", strings.Replace(manifests, "worker-user-data", "gone", 1))
	assert.Contains(t, s.planExpecting(1, "-var=claims=true"), "lacks the userData of "+w.id("worker"))
	s.writeFile("hosts.yaml", manifests)
	assert.NotRegexp(t, anyLoss, apply("-var=claims=true"))
	s.planExpecting(0, "-var=claims=true")
	assert.Contains(t, s.planExpecting(1, "-var=claims=false"), "prevent_destroy")
	assert.Equal(t, before, []sim.Record{worker.Record(), spare.Record()})
	assert.Equal(t, "True Bound", s.state("host_claim.system").condition("Associated"))
	assert.Equal(t, "manageable", w.node("spare").field("provision_state"))

	s.writeFile("reinstall_override.tf", "resource \"baremetal_host_claim\" \"system\" {\n  reprovision_trigger = \"1\"\n}\n")
	assert.Contains(t, s.planExpecting(2, "-var=claims=true"), diskNotKnown, "Metal3's hint is a device name")
	s.writeFile("terraform.tfvars", fmt.Sprintf("root_disks = { %q = %q }\n", w.id("worker"), worker.Disks()[1].Serial))
	apply("-var=claims=true")
	writes := worker.Record().Writes
	require.Len(t, writes, 1)
	assert.Equal(t, 1, writes[0].Disk, "a rebuild writes the disk that Metal3 wrote")
	assert.Equal(t, "#cloud-config\n", writes[0].UserData)

	before = []sim.Record{worker.Record(), spare.Record()}
	apply("-var=claims=true", "-var=detached=true")
	removal, err := s.cli.Command(t.Context(), s.dir, "state", "rm", "baremetal_host_claim.system").CombinedOutput()
	require.NoError(t, err, string(removal))
	s.expect(0, "destroy", "-auto-approve", "-var=claims=true", "-var=detached=true")
	assert.Equal(t, []bool{false, false}, []bool{w.node("worker").exists(), w.node("spare").exists()})
	assert.Equal(t, before, []sim.Record{worker.Record(), spare.Record()})
	assert.True(t, worker.PoweredOn())
}
