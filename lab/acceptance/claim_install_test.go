package acceptance

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

const noCleaning = `automated_cleaning_mode = "disabled"`

func TestReinstallKeepsTheHost_Long(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace()
	w.workspace().apply(host("a", server, `inspection_mode = "agent"`))
	s.apply(w.claim("web"))
	server.SetDiskContent(1, "data")
	first := s.state("host_claim.web").text("install_id")

	output := s.converge(w.claim("web", image(w.ImageURL+"?signature=new", w.ImageChecksum), `meta_data = "a: b"`))
	assert.Contains(t, output, "this change waits for the next install")
	assert.Equal(t, first, s.state("host_claim.web").text("install_id"))
	assert.Len(t, server.Record().Writes, 1)

	newer := image(w.AddImage(w.namespace))
	output = s.converge(w.claim("web", newer))
	assert.Regexp(t, "will erase the root disk of host "+w.id("a")+" .* Its other disks are kept", output)
	assert.Contains(t, server.Disks()[0].Content, w.namespace)
	assert.Equal(t, "data", server.Disks()[1].Content)
	assert.NotEqual(t, first, s.state("host_claim.web").text("install_id"))

	output = s.converge(w.claim("web", newer, `reprovision_mode = "clean"`, image(w.ImageURL, w.ImageChecksum)))
	assert.Regexp(t, "will wipe the metadata of all disks of host "+w.id("a")+" .* the machine loses every file", output)
	assert.Equal(t, []string{w.ImageURL, ""}, []string{server.Disks()[0].Content, server.Disks()[1].Content})

	assert.Contains(t, s.converge(w.claim("web", "image = null")), "will wipe the metadata of all disks of host "+w.id("a"))
	assert.Empty(t, server.Disks()[0].Content)
	assert.Equal(t, w.id("a"), s.state("host_claim.web").text("host"))
	assert.Nil(t, s.state("host_claim.web").at("install_id"))
	assert.Equal(t, "false", w.node("a").field("retired"))
	assert.Len(t, server.Record().Writes, 3)
}

func TestLiveISOAndCustomDeploy(t *testing.T) {
	w := sharedOn(t, setup{CustomDeploy: true})
	server, s := w.server("a"), w.workspace()
	w.workspace().apply(host("a", server, noCleaning, onFirstDisk(server)))
	s.converge(w.claim("web", fmt.Sprintf(`image = { url = %q, format = "live-iso" }`, w.ISOURL)))
	assert.Equal(t, []sim.Boot{{Source: sim.BootLiveISO, Image: w.ISOURL}}, server.Record().Boots)
	assert.Empty(t, server.Record().Writes)

	custom := []string{"image = null", fmt.Sprintf("custom_deploy = { method = %q }", sim.CustomStep)}
	assert.Contains(t, s.planFails(w.claim("web", custom...)), `Set reprovision_mode = "clean"`)
	s.converge(w.claim("web", append(custom, `reprovision_mode = "clean"`)...))
	assert.Equal(t, []string{sim.CustomStep}, server.Record().CustomSteps)

	s.destroy()
	s.apply(w.claim("web"))
	assert.Equal(t, w.ImageURL, server.Disks()[0].Content, "nothing of the last install carries over")
}

// startRegistry serves one disk image by the OCI distribution protocol, to whoever has the secret. The manifest says
// that it is an artifact, or Ironic would take it for a bootable container.
func startRegistry(t *testing.T, secret string, layer []byte) (imageURL string) {
	manifest := fmt.Sprintf(`{"schemaVersion": 2, "artifactType": "application/vnd.unknown.artifact.v1",
		"config": {"mediaType": "application/vnd.oci.empty.v1+json"}, "layers": [{"digest": "sha256:%x", "size": %d}]}`, sha256.Sum256(layer), len(layer))
	registry := httptest.NewTLSServer(http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		switch user, password, _ := request.BasicAuth(); {
		case request.URL.Path == "/token" && strings.TrimPrefix(user+":"+password, ":") == secret:
			_, _ = reply.Write([]byte(`{"token": "granted"}`))
		case !strings.EqualFold(request.Header.Get("Authorization"), "Bearer granted"):
			reply.Header().Set("WWW-Authenticate", `Bearer realm="https://`+request.Host+`/token",service="lab"`)
			reply.WriteHeader(http.StatusUnauthorized)
		case strings.Contains(request.URL.Path, "/manifests/"):
			_, _ = reply.Write([]byte(manifest))
		default:
			_, _ = reply.Write(layer)
		}
	}))
	t.Cleanup(registry.Close)
	return fmt.Sprintf("oci://%s/os/debian@sha256:%x", registry.Listener.Addr(), sha256.Sum256([]byte(manifest)))
}

func TestOCIImage(t *testing.T) {
	w := private(t, site.Options{Config: site.Config{
		"DEFAULT": {"webserver_verify_ca": "false"}, "agent": {"image_download_source": "local"},
	}})
	const secret = "robot:MARKER-pull"
	layer := []byte(strings.Repeat("an OCI layer ...", 4096))
	server, s := w.server("a"), w.workspace()
	output := s.converge(host("a", server, noCleaning),
		w.claim("web", after("a"), fmt.Sprintf(`image = { url = %q, format = "raw", pull_secret_wo = %q }`, startRegistry(t, secret, layer), secret)))

	require.Len(t, server.Record().Writes, 1)
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(layer)), server.Record().Writes[0].Checksum)
	assert.NotContains(t, output+s.readFile("terraform.tfstate")+s.privateState("host_claim.web"), "MARKER")
}

func TestHintsAndConfigDriveOnAnotherNamespacesHost(t *testing.T) {
	w := shared(t)
	server, s := w.server("a"), w.workspace(`namespace = "`+w.namespace+`-web"`)
	w.workspace().apply(host("a", server, noCleaning, `inspection_mode = "agent"`), w.admittingWeb())

	output := s.applyFails(w.claim("web", `root_device_hints = { serial_number = "S9" }`))
	assert.Regexp(t, "match none of the host's disks: .*"+server.Disks()[0].Serial+".*"+server.Disks()[1].Serial, output)
	assert.Empty(t, s.verbs())

	s.converge(w.claim("web", fmt.Sprintf("root_device_hints = { serial_number = %q }", server.Disks()[1].Serial),
		`user_data_wo = "#!/bin/sh\necho é\n"`, `meta_data = jsonencode({ name = "shop", keys = ["k"] })`,
		`network_data = "links:\n- {id: eth0, type: phy, mtu: 9000}\n"`))
	write := server.Record().Writes[0]
	assert.Equal(t, 1, write.Disk)
	assert.Equal(t, "#!/bin/sh\necho é\n", write.UserData)
	assert.Subset(t, write.MetaData, sim.Document{"name": "shop", "keys": []any{"k"}, "metal3-namespace": w.namespace})
	assert.Equal(t, "9000", document(write.NetworkData).text("links.0.mtu"))

	shown := output + s.readFile("terraform.tfstate") + s.privateState("host_claim.web")
	assert.NotContains(t, shown, strings.TrimPrefix(server.RedfishURL(), "http://"), "a claim shows no BMC details")
}

func TestProtectedClaim(t *testing.T) {
	w := shared(t)
	s := w.workspace()
	w.workspace().apply(fakeHost("a"))
	s.converge(w.claim("web", "protected = true", `reprovision_trigger = "1"`))
	status, _ := w.request("PUT", w.node("a").path()+"/states/provision", document{"target": "deleted"})
	assert.Equal(t, http.StatusForbidden, status)
	assert.Contains(t, s.destroyFails(), "It is protected")
	assert.Contains(t, s.planFails(w.claim("web", "protected = true", `reprovision_trigger = "2"`)), "It is protected")

	s.converge(w.claim("web", `reprovision_trigger = "2"`))
	s.destroy()
	assert.Equal(t, []string{"provide", "active", "power on", "rebuild", "deleted"}, s.verbs())
}
