package ironic

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// minSecretLength keeps a password such as "a" from garbling every message.
const minSecretLength = 5

// secrets are the values that this process has sent to Ironic, which may quote them in an error.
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

// pythonObject is how Python names an object in an error, such as "<urllib3.connection.HTTPConnection object at 0x7f3a>: ".
var pythonObject = regexp.MustCompile(`<[\w.]+ object at 0x[0-9a-fA-F]+>(: |, )?`)

// redact makes a text of Ironic's fit to be shown, and to be stored in a record.
func (s *secrets) redact(text string) string {
	if text == "" {
		return ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, value := range s.values {
		text = strings.ReplaceAll(text, value, spec.Mask)
	}
	return clipped(spec.RedactURLs(pythonObject.ReplaceAllString(text, "")))
}

// LooksSecret reports whether a key of driver_info is one that Ironic masks.
func LooksSecret(key string) bool {
	key = strings.ToLower(key)
	return slices.ContainsFunc([]string{"password", "secret", "token", "passphrase", "private_key", "_kg_key", "_auth_key", "_priv_key"},
		func(word string) bool { return strings.Contains(key, word) })
}
