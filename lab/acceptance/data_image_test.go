package acceptance

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// dataImage takes its host as a template, so that it can be an id or a reference.
func dataImage(label, host, url string, lines ...string) string {
	return fmt.Sprintf("resource \"baremetal_data_image\" %q {\n  host = \"%s\"\n  url = %q\n  %s\n}\n", label, host, url, strings.Join(lines, "\n  "))
}

func externalHost(name string, server *sim.Server, lines ...string) string {
	return host(name, server, append(lines, "externally_provisioned = true")...)
}

func (s *workspace) driveRequests() int {
	count := 0
	for _, request := range s.proxy.Requests() {
		if strings.HasSuffix(request.Path, "/vmedia") {
			count++
		}
	}
	return count
}

func inserted(url string) sim.MediaEvent { return sim.MediaEvent{Action: sim.MediaInsert, Image: url} }

func ejected(url string) sim.MediaEvent { return sim.MediaEvent{Action: sim.MediaEject, Image: url} }

func TestDataImageOnARunningHost(t *testing.T) {
	w := shared(t)
	a, b, s := w.inService("a"), w.inService("b"), w.workspaceWith("terraform")
	w.workspace().apply(externalHost("a", a), externalHost("b", b), fakeHost("free"))
	first, second := w.AddISO(w.namespace+"-1"), w.AddISO(w.namespace+"-2")
	signed := second + "?token=hush-hush"

	s.converge(dataImage("cfg", "a", " "+first+"\n"))
	assert.Equal(t, first, a.InsertedMedia())
	assert.Equal(t, w.id("a"), s.state("data_image.cfg").text("id"))
	s.converge(dataImage("cfg", "a", signed))
	assert.Equal(t, []sim.MediaEvent{inserted(first), ejected(first), inserted(second)}, a.Record().Media)
	assert.NotContains(t, s.privateState("data_image.cfg"), "hush-hush")

	w.node("a").unset("/instance_info/baremetal_data_image")
	s.apply()
	assert.Len(t, a.Record().Media, 3, "a lost record is restored, and the medium stays")

	a.EjectMedia()
	assert.Contains(t, s.plan(), "attached = false -> (known after apply)")
	require.Zero(t, s.applySaved().code)
	assert.Equal(t, second, a.InsertedMedia())

	other := w.workspace(`manager = "other"`)
	assert.Contains(t, other.applyFails(dataImage("cfg", "a", first)), "already has data image "+second+`?******, of manager "default"`)
	other.converge(dataImage("cfg", w.id("a"), signed), importing("data_image.cfg", w.node("a").field("uuid")))
	assert.Len(t, a.Record().Media, 5, "an import changes no medium")

	assert.Contains(t, s.applyFails(dataImage("cfg", "free", signed)), "The host is not provisioned")
	assert.Equal(t, second, a.InsertedMedia(), "it stays until another host will take it")
	s.converge(dataImage("cfg", "b", signed))
	assert.Equal(t, []string{"", second}, []string{a.InsertedMedia(), b.InsertedMedia()})

	s.expect(0, "taint", "baremetal_data_image.cfg")
	s.apply()
	assert.Equal(t, []sim.MediaEvent{inserted(second), ejected(second), inserted(second)}, b.Record().Media)

	b.SetFaults(sim.Faults{BMCDown: true})
	assert.Contains(t, s.planIsEmpty(), "could not be checked")
	output := s.destroyFails()
	assert.Contains(t, output, "failed to read the virtual CD drive")
	assert.NotContains(t, output, b.RedfishURL())
	b.SetFaults(sim.Faults{})
	s.destroy()
	assert.Empty(t, b.InsertedMedia())
	assert.Zero(t, len(w.node("b").get().object("instance_info")))
	assert.Empty(t, append(a.Record().PowerOffs, b.Record().PowerOffs...))
}

func TestDataImageRebootsOnceThoughKilled_Long(t *testing.T) {
	w := shared(t)
	server, s := w.inService("a"), w.workspace()
	s.env = []string{"TF_LOG_PROVIDER=trace"}
	config := func(url string) []string {
		return []string{externalHost("a", server, "online = true"), dataImage("cfg", "${baremetal_host.a.id}", url, "reboot = true")}
	}
	iso := w.AddISO(w.namespace)

	missing := s.applyFails(config(iso + ".missing?signature=hush-hush")...)
	assert.Contains(t, missing, "failed to attach the image")
	assert.Contains(t, missing, "404")
	_, afterPlan, _ := strings.Cut(missing, "Plan: 2 to add")
	assert.NotContains(t, afterPlan, "hush-hush")
	assert.True(t, server.PoweredOn(), "a failure does not leave the host off")
	s.env = nil

	s.configure(config(iso)...).killAfter(asksFor("soft power off"), autoApply...)
	w.eventually("the power-off", func() bool { return w.node("a").field("power_state") == "power off" })
	assert.Contains(t, s.converge(), "has begun to change its data image")
	assert.Len(t, server.Record().PowerOffs, 2, "one for the failure, and one for both runs since")
	assert.Equal(t, iso, server.InsertedMedia())
	assert.True(t, server.PoweredOn())

	assert.Contains(t, s.apply(config(iso)[0]), "will be rebooted for its data image")
	assert.Equal(t, []sim.PowerOff{sim.SoftPowerOff, sim.SoftPowerOff, sim.SoftPowerOff}, server.Record().PowerOffs)
	assert.Equal(t, []sim.MediaEvent{inserted(iso), ejected(iso)}, server.Record().Media)
	assert.True(t, server.PoweredOn())
}

func TestDataImageFollowsItsClaimAndNoOther_Long(t *testing.T) {
	w := shared(t)
	server, s, literal := w.server("a"), w.workspace(), w.workspace()
	// With network boot, Ironic itself never ejects a medium.
	networkBoot := loginTo(server)
	networkBoot.address = strings.Replace(networkBoot.address, "redfish-virtualmedia", "redfish", 1)
	w.workspace().apply(host("a", server, networkBoot.String(), `automated_cleaning_mode = "disabled"`))
	iso := w.AddISO(w.namespace)
	config := func(trigger string) []string {
		return []string{
			w.claim("web", cleanReinstall, onFirstDisk(server), `reprovision_trigger = "`+trigger+`"`),
			dataImage("cfg", "${baremetal_host_claim.web.host}", iso, "install_id = baremetal_host_claim.web.install_id"),
		}
	}
	s.apply(config("1")...)
	s.converge(config("2")...)
	assert.Equal(t, []sim.MediaEvent{inserted(iso), ejected(iso), inserted(iso)}, server.Record().Media)

	literal.apply(dataImage("cfg", w.id("a"), iso), importing("data_image.cfg", "a"))
	s.apply("removed {\n  from = baremetal_data_image.cfg\n  lifecycle { destroy = false }\n}\n")
	assert.Empty(t, server.InsertedMedia(), "the release ejects it")

	next := w.workspace(`manager = "next"`)
	next.apply(w.claim("db"))
	literal.proxy.Reset()
	assert.Contains(t, literal.applyFails(dataImage("cfg", w.id("a"), iso)), "the host now belongs to "+w.id("db"))
	assert.Contains(t, literal.destroy(), "only removed from this state")
	assert.Empty(t, literal.proxy.Writes())
	next.destroy()
	assert.Zero(t, literal.driveRequests()+next.driveRequests())
	assert.Len(t, server.Record().Media, 4)
}

func TestDataImageEjectedByARebuildIsDrift(t *testing.T) {
	w := shared(t)
	server, s := w.inService("a"), w.workspace()
	w.adopted(w.namespace+"~a", server, document{})
	iso := w.AddISO(w.namespace)
	cfg := dataImage("cfg", "${baremetal_host_claim.web.host}", iso)
	s.apply(w.claim("web"), importing("host_claim.web", w.id("a")), cfg)
	s.apply(w.claim("web", `reprovision_trigger = "1"`, onFirstDisk(server)), cfg)
	assert.Empty(t, server.InsertedMedia())
	assert.Contains(t, s.apply(), "attached = false -> (known after apply)")
	assert.Equal(t, iso, server.InsertedMedia())
}

func TestDataImageDestroyIsNeverStuck_Long(t *testing.T) {
	w := shared(t)
	operator, s := w.workspace(), w.workspace()
	detached, lost, destroyed := w.inService("detached"), w.inService("lost"), w.inService("destroyed")
	operator.apply(externalHost("detached", detached), externalHost("lost", lost), externalHost("destroyed", destroyed))
	s.apply(dataImage("detached", "detached", w.ISOURL), dataImage("lost", "lost", w.ISOURL), dataImage("destroyed", "destroyed", w.ISOURL))

	operator.apply(externalHost("detached", detached, "detached = true"), externalHost("lost", lost))
	assert.Empty(t, destroyed.InsertedMedia(), "destroying the host ejects it")
	w.node("lost").lose()
	s.proxy.Reset()
	assert.Contains(t, s.destroy(), "the medium may remain")
	assert.Zero(t, s.driveRequests())
	assert.Equal(t, w.ISOURL, detached.InsertedMedia())

	operator.apply(externalHost("detached", detached))
	iso := w.AddISO(w.namespace)
	s.apply(dataImage("detached", "detached", iso))
	assert.Equal(t, iso, detached.InsertedMedia(), "an abandoned medium gives way")

	w.node("detached").lose()
	operator.apply()
	s.converge()
	assert.Equal(t, iso, detached.InsertedMedia(), "it is back after the loss of its node")
}

func TestDataImageRefusals(t *testing.T) {
	w := shared(t)
	s, twice, failing := w.workspace(), w.inService("twice"), w.inService("failing")
	failing.SetFaults(sim.Faults{FailMediaInsert: true})
	w.workspace().apply(
		externalHost("twice", twice), externalHost("failing", failing), externalHost("live", w.inService("live")),
		fakeHost("fake", "externally_provisioned = true"), fakeHost("paused", "paused = true"), fakeHost("detached", "detached = true"),
	)
	w.node("live").set("/instance_info/boot_iso", w.ISOURL)
	blocks := []string{dataImage("again", "twice", w.AddISO(w.namespace))}
	for _, name := range []string{"twice", "failing", "live", "fake", "paused", "detached", "absent"} {
		blocks = append(blocks, dataImage(name, name, w.ISOURL))
	}
	output := s.applyFails(blocks...)
	for _, reason := range []string{
		"already has data image " + twice.InsertedMedia(), "Simulated virtual media failure", "runs a live ISO", "has no virtual media",
		w.id("paused") + " is paused", "has detached host " + w.id("detached"), "no host " + w.id("absent"),
	} {
		assert.Contains(t, output, reason)
	}
	assert.Len(t, twice.Record().Media, 1)
	s.destroy()
	assert.Zero(t, len(w.node("failing").get().object("instance_info")))

	output = s.planFails(dataImage("a", "a", "ftp://images.example/a.iso"), dataImage("b", "b", w.ISOURL+strings.Repeat("x", 9000)))
	assert.Contains(t, output, "must start with http:// or https://")
	assert.Contains(t, output, "the limit is 8192")
}

func TestDataImageThatAnotherToolAttachedIsImported(t *testing.T) {
	w := shared(t)
	server, s := w.inService("a"), w.workspace()
	node := w.adopted(w.namespace+"~a", server, document{})
	config := []string{dataImage("cfg", w.id("a"), w.ISOURL, "reboot = true"), importing("data_image.cfg", w.namespace+"~a"),
		externalHost("a", server), importing("host.a", "a")}
	assert.Contains(t, s.planFails(config...), "knows of no data image")

	node.call(http.MethodPost, node.path()+"/vmedia", document{"device_type": "cdrom", "image_url": w.ISOURL})
	node.await("active")
	before := server.Record()
	s.apply(config[2:]...)
	s.converge(config...)
	assert.Equal(t, before, server.Record())
}
