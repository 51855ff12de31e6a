package ironic

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// minSecretLength keeps a password such as "a" from garbling every message.
const minSecretLength = 5

// secrets are the values that Ironic may quote in an error: those that this process has sent, or has seen on a node or in state.
type secrets struct {
	mu     sync.Mutex
	values []string
	known  map[string]bool
}

func (s *secrets) add(value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.known == nil {
		s.known = map[string]bool{}
	}
	// Line by line, since Python quotes a line break as \n.
	for line := range strings.Lines(value) {
		if line = strings.TrimSpace(line); len(line) >= minSecretLength && !s.known[line] {
			s.values, s.known[line] = append(s.values, line), true
		}
	}
}

// addURL takes any text, and adds the secrets of one that is a URL.
func (s *secrets) addURL(address string) {
	if strings.ContainsAny(address, "?@") {
		for _, secret := range spec.URLSecrets(address) {
			s.add(secret)
		}
	}
}

// addWholeURL adds a URL of which not even the path may be shown. Python's HTTP library quotes a path without its host.
func (s *secrets) addWholeURL(address string) {
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme != "" {
		s.add(parsed.EscapedPath())
	}
}

// addSetting adds the value of a BIOS setting that holds a secret.
func (s *secrets) addSetting(name, value string, kind spec.SettingType) {
	if spec.IsSecretSetting(name, kind) {
		s.add(value)
	}
	s.addURL(value)
}

// imageURLKeys are the entries of instance_info that may hold a URL.
var imageURLKeys = []string{"image_source", "image_url", "image_checksum", "image_os_hash_value", "boot_iso"}

// addFromNode adds the secrets that an earlier process has sent for a node, which its errors may still quote.
func (s *secrets) addFromNode(j nodeJSON, n *node.Node) {
	addEntry := func(field object, key string) {
		if bytes.ContainsAny(field[key], "?@") { // most entries are no such URL, and need no decoding
			s.addURL(field.text(key))
		}
	}
	for _, key := range imageURLKeys {
		addEntry(j.InstanceInfo, key)
	}
	if hasWriteOnlyURL(n) {
		s.addWholeURL(n.Deployment.URL)
	}
	for key := range j.DriverInfo {
		addEntry(j.DriverInfo, key)
	}
	for name, value := range n.HostRecord().Preparation.Settings {
		s.addSetting(name, value, "")
	}
}

// HideURLs keeps the logins and signatures of these URLs out of every text of Ironic's that the client reads from now on.
func (c *Client) HideURLs(addresses ...string) {
	for _, address := range addresses {
		c.secrets.addURL(address)
	}
}

// HideImage is HideURLs for a workload. It hides all of a write-only URL.
func (c *Client) HideImage(w spec.Workload) {
	if c.HideURLs(w.URL, w.Checksum); w.WriteOnly {
		c.secrets.addWholeURL(w.URL)
	}
}

// pythonObject is how Python names an object in an error, such as "<urllib3.connection.HTTPConnection object at 0x7f3a>: ".
var pythonObject = regexp.MustCompile(`<[\w.]+ object at 0x[0-9a-fA-F]+>(: |, )?`)

// redact makes a text of Ironic's fit to be shown, and to be stored in a record.
func (s *secrets) redact(text string) string {
	if text == "" {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	quoted := slices.DeleteFunc(slices.Clone(s.values), func(value string) bool { return !strings.Contains(text, value) })
	// The longest goes first. Hiding a secret that is part of another would leave the rest of that one to be read.
	slices.SortFunc(quoted, func(a, b string) int { return len(b) - len(a) })
	for _, value := range quoted {
		text = strings.ReplaceAll(text, value, spec.Mask)
	}
	return clipped(spec.RedactError(pythonObject.ReplaceAllString(text, "")))
}

// LooksSecret reports whether a key of driver_info is one that Ironic masks.
func LooksSecret(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc([]string{"password", "secret", "token", "passphrase", "private_key", "_kg_key", "_auth_key", "_priv_key"},
		func(word string) bool { return strings.Contains(key, word) })
}
