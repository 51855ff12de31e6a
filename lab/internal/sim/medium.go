package sim

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/iso9660"
)

// headSize covers the whole of an ISO that Ironic builds from the lab's kernel.
const headSize = 4 << 20

// originPrefix starts the application identifier of the lab's own ISOs.
const originPrefix = "LAB "

// client ignores the user's proxy settings, and keeps no connection to an Ironic
// that may be restarted.
var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

// medium is something to boot from: an ISO or a network boot script.
type medium struct {
	// url is where it was fetched from.
	url string
	// image is its name in the record.
	image string
	// parameters are the agent's, from the kernel command line that Ironic wrote.
	parameters map[string]string
	// overNetwork is set for a boot script, which tells the agent the card that booted.
	overNetwork bool
}

// NewISO returns a small ISO that servers know by url wherever they fetch it.
// Ironic hands BMCs a copy named after the node, which would hide the original.
func NewISO(url string) []byte {
	return iso9660.Empty(originPrefix + url)
}

func fetchISO(ctx context.Context, url string) (*medium, error) {
	head, err := fetchHead(ctx, url)
	if err != nil {
		return nil, err
	}
	application, err := iso9660.Application(head)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", url, err)
	}
	iso := &medium{url: url, image: url, parameters: agentParameters(head)}
	if origin, ok := strings.CutPrefix(application, originPrefix); ok {
		iso.image = origin
	}
	return iso, nil
}

func fetchBootScript(ctx context.Context, url string) (*medium, error) {
	script, err := fetchHead(ctx, url)
	if err != nil {
		return nil, err
	}
	return &medium{url: url, image: url, parameters: agentParameters(script), overNetwork: true}, nil
}

var agentParameter = regexp.MustCompile(`(ipa-[a-z-]+)=([^\s"\x00]+)`)

func agentParameters(content []byte) map[string]string {
	parameters := map[string]string{}
	for _, match := range agentParameter.FindAllSubmatch(content, -1) {
		parameters[string(match[1])] = string(match[2])
	}
	return parameters
}

func (m *medium) builtByIronic() bool {
	return len(m.parameters) > 0
}

var nodeISOName = regexp.MustCompile(`/boot-([0-9a-f-]{36})\.iso`)

// nodeUUID returns the node that Ironic published an ISO for, if its name says.
func (m *medium) nodeUUID() string {
	if match := nodeISOName.FindStringSubmatch(m.url); match != nil {
		return match[1]
	}
	return ""
}

func fetchHead(ctx context.Context, url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	var head []byte
	err := download(ctx, url, func(body io.Reader) (err error) {
		head, err = io.ReadAll(io.LimitReader(body, headSize))
		return err
	})
	return head, err
}

func download(ctx context.Context, url string, read func(io.Reader) error) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return err
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("received status code %d from %s, expected 200", response.StatusCode, url)
	}
	return read(response.Body)
}
