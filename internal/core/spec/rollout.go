package spec

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/labels"
)

// Rollout says how a claim's machine is taken out of service and brought back. The claim's record keeps it, so the JSON
// names are part of the stored format.
type Rollout struct {
	Group Group      `json:"group,omitzero"`
	Ready ReadyCheck `json:"ready_when,omitzero"`
	Drain Drain      `json:"drain,omitzero"`
	// Hostname is the one that the claim's meta data gives, if any. Drains and label sync find the Kubernetes Node by it.
	Hostname string `json:"hostname,omitempty"`
}

// AsksNothing is true for a claim that takes no turns, and is neither probed nor drained.
func (r Rollout) AsksNothing() bool { return r == Rollout{Hostname: r.Hostname} }

// Patience is the longest that the drain and the wait for readiness take together.
func (r Rollout) Patience() time.Duration { return r.Drain.Timeout + r.Ready.Timeout }

// Group is the claims of one namespace that have the same group name.
type Group struct {
	Name           string `json:"name"`
	MaxUnavailable int    `json:"max_unavailable"`
	// SpreadBy is the label whose values are the failure domains. A MaxPerDomain of zero is no limit.
	SpreadBy     string `json:"spread_by,omitempty"`
	MaxPerDomain int    `json:"max_per_domain,omitempty"`
}

// ReadyCheck tells that a system is up. Every part that is set must hold.
type ReadyCheck struct {
	TCP            string `json:"tcp,omitempty"`
	HTTP           string `json:"http,omitempty"`
	KubernetesNode bool   `json:"kubernetes_node,omitempty"`

	Timeout   time.Duration `json:"timeout"`
	StableFor time.Duration `json:"stable_for,omitempty"`
}

// IsZero is true if there is nothing to check.
func (c ReadyCheck) IsZero() bool { return c == ReadyCheck{} }

// Drain asks for a Kubernetes Node's pods to be evicted before its machine goes down.
type Drain struct {
	Timeout time.Duration `json:"timeout"`
	// SkipPods is a label selector. The drain leaves the pods that match it alone. Empty matches none.
	SkipPods string `json:"skip_pods,omitempty"`
}

// Skipped is SkipPods as a selector. Text that cannot be parsed matches no pod.
func (d Drain) Skipped() labels.Selector {
	if selector, err := labels.Parse(d.SkipPods); err == nil && !selector.Empty() {
		return selector
	}
	return labels.Nothing()
}

// ParsePodSelector checks a label selector. It refuses an empty one, which to Kubernetes means every pod.
func ParsePodSelector(text string) (string, error) {
	selector, err := labels.Parse(text)
	if err != nil || selector.Empty() {
		return "", errors.New(`expected a label selector, such as "app=agent" or "app in (agent, debug)"`)
	}
	return text, nil
}

// IsZero is true for no drain.
func (d Drain) IsZero() bool { return d == Drain{} }

// ParseTCPAddress reads "host:port". The host may be the name of an address, in braces.
func ParseTCPAddress(text string) (string, error) {
	host, port, err := net.SplitHostPort(strings.TrimPrefix(strings.ToLower(strings.TrimSpace(text)), "tcp://"))
	number, portErr := strconv.ParseUint(port, 10, 16)
	if err != nil || portErr != nil || number == 0 || host == "" || strings.ContainsAny(host, "/@ \t\r\n") {
		return "", errors.New(`expected a host and a port from 1 to 65535, as in "192.0.2.1:22" or "[2001:db8::1]:22"`)
	}
	address := net.JoinHostPort(host, strconv.FormatUint(number, 10))
	if strings.ContainsAny(withAnyIP(address), "{}") {
		return "", errors.New(`braces must hold the name of one of the host's addresses, and be the whole host, as in "{cluster}:22"`)
	}
	return address, nil
}

// ParseProbeURL refuses a user and password, which Go would send. The host may be the name of an address, in braces.
func ParseProbeURL(text string) (string, error) {
	text = strings.TrimSpace(text)
	checked, err := ParseURL(withAnyIP(text), "http", "https")
	switch parsed, _ := url.Parse(checked); {
	case err != nil:
		return "", err
	case parsed.User != nil:
		return "", errors.New("a probe sends no credentials, so the URL cannot have a user or password")
	default:
		return parsed.Scheme + text[len(parsed.Scheme):], nil
	}
}

// ParseDuration reads a length of time that is not negative.
func ParseDuration(text string) (time.Duration, error) {
	duration, err := time.ParseDuration(strings.ToLower(strings.Join(strings.Fields(text), "")))
	if err != nil || duration < 0 || duration > maxDuration {
		return 0, fmt.Errorf(`expected a length of time such as "30s" or "1h30m", of at most %.0f hours`, maxDuration.Hours())
	}
	return duration, nil
}

const maxDuration = 30 * 24 * time.Hour
