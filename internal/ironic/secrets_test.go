package ironic

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func TestReasonsNameNoPythonObjects(t *testing.T) {
	var none secrets
	assert.Equal(t, "NewConnectionError('Failed to establish a new connection')",
		none.redact("NewConnectionError('<urllib3.connection.HTTPConnection object at 0x7f3a1c>: Failed to establish a new connection')"))
	assert.Equal(t, "ConnectTimeoutError('Connection timed out.')",
		none.redact("ConnectTimeoutError(<urllib3.connection.HTTPSConnection object at 0x7f3a1c>, 'Connection timed out.')"))
}

func TestAQueryIsHiddenEvenIfItsURLIsNotKnown(t *testing.T) {
	var none secrets
	for text, shown := range map[string]string{
		"Download of image a.qcow2?sig=hush failed":    "Download of image a.qcow2?****** failed",
		"File name too long: '/tmp/it's.img?sig=hush'": "File name too long: '/tmp/it's.img?******'",
		"Is the BMC up? (It did not answer, did it?)":  "Is the BMC up? (It did not answer, did it?)",
	} {
		assert.Equal(t, shown, none.redact(text))
	}
}

const signedURL = "http://robot:p%40ssHUSH@images.example/a.img?export=download&key=%7eHUSH%2fab'c|d&sig=x/HUSH%2Bend"

// assertHidesSignedURL quotes the parts of signedURL as Ironic, its agent and web servers do.
func assertHidesSignedURL(t *testing.T, s *secrets) {
	t.Helper()
	for _, quoted := range []string{
		"p@ssHUSH", "p%40ssHUSH", "HUSH%2Bend", "x/HUSH+end", "x/HUSH end", "x%2FHUSH%2Bend",
		"%7eHUSH%2fab'c|d", `%7eHUSH%2fab\'c|d`, "~HUSH%2Fab'c%7Cd", "~HUSH/ab'c|d", "~HUSH/ab&#39;c|d",
	} {
		assert.Equal(t, "The download of <******> failed", s.redact("The download of <"+quoted+"> failed"), quoted)
	}
}

func TestTheSecretsOfASentURLAreHiddenInEveryForm(t *testing.T) {
	for name, send := range map[string]func(*Client){
		"image": func(c *Client) {
			_, _ = c.patchFor(&node.Node{}, step.UpdateNode{Deployment: &spec.Deployment{Workload: spec.Workload{URL: spec.TagImageURL(signedURL, "1")}}})
		},
		"ramdisk": func(c *Client) {
			_, _ = c.patchFor(&node.Node{}, step.UpdateNode{DriverInfo: spec.Edits{Set: spec.Settings{"deploy_iso": signedURL}}})
		},
		"firmware": func(c *Client) {
			var flash step.SetState
			flash.Steps.Flash = []spec.Component{{URL: signedURL}}
			c.provisionBody(&node.Node{}, flash, maxVersion)
		},
		"data image": func(c *Client) { c.insertRequest(&node.Node{}, signedURL) },
		"from state": func(c *Client) { c.HideURLs("", signedURL) },
	} {
		t.Run(name, func(t *testing.T) {
			var c Client
			send(&c)
			assertHidesSignedURL(t, &c.secrets)
		})
	}
}

func TestALaterProcessLearnsTheSecretsFromTheNode(t *testing.T) {
	var j nodeJSON
	require.NoError(t, json.Unmarshal([]byte(`{"instance_info": {"image_source": "`+signedURL+`"}}`), &j))
	n := &node.Node{Host: &node.HostRecord{}}
	n.Host.Preparation.Settings = spec.Settings{"IscsiDev1Con1ChapSecret": "chap-hush", "BootMode": "Legacy"}
	var s secrets
	s.addFromNode(j, n)
	assertHidesSignedURL(t, &s)
	assert.Equal(t, "Settings ****** and Legacy are not updated", s.redact("Settings chap-hush and Legacy are not updated"))
}

func TestASecretInsideAnotherLeavesNothingOfThatOne(t *testing.T) {
	var s secrets
	s.add("short")
	s.add("short-and-long")
	assert.Equal(t, spec.Mask, s.redact("short-and-long"))
}
