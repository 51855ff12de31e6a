package spec

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// ImageFormat is the format of an image.
type ImageFormat string

// LiveISO is booted from virtual media and never written to a disk.
const LiveISO ImageFormat = "live-iso"

// ChecksumType is a digest algorithm.
type ChecksumType string

// AutoChecksum leaves the algorithm to the length of the digest.
const AutoChecksum ChecksumType = "auto"

// Parsers for an ImageFormat and a ChecksumType.
var (
	ParseImageFormat  = OneOf[ImageFormat]("raw", "qcow2", "vdi", "vmdk", LiveISO)
	ParseChecksumType = OneOf[ChecksumType]("md5", "sha256", "sha512", AutoChecksum)
)

var algorithmByLength = map[int]ChecksumType{32: "md5", 64: "sha256", 128: "sha512"}

// Workload is what a claim puts on its host. The zero value is nothing.
type Workload struct {
	URL string `json:"url,omitempty"`
	// Checksum is a digest in lower case, or the URL of a checksum file.
	Checksum     string       `json:"checksum,omitempty"`
	ChecksumType ChecksumType `json:"checksum_type,omitempty"`
	Format       ImageFormat  `json:"format,omitempty"`
	CustomMethod string       `json:"custom_method,omitempty"`
	// WriteOnly says that no part of URL may be stored or shown. Where the URL is not at hand, as in state, it is Mask.
	WriteOnly bool `json:"write_only,omitempty"`
}

// Deployment is a workload with all that Ironic needs in instance_info to install it.
type Deployment struct {
	Workload
	PullSecret string
	RootDevice Settings
	SecureBoot bool
	// Interface replaces the deploy interface that the workload needs.
	Interface string
}

// DeployInterface names the deploy interface to put into instance_info. It is empty if the host's own will do.
func (d Deployment) DeployInterface() string {
	return cmp.Or(d.Interface, d.Workload.DeployInterface())
}

// IsZero reports whether there is nothing to install.
func (w Workload) IsZero() bool { return w.URL == "" && w.CustomMethod == "" }

// OCI reports whether the image comes from a container registry.
func (w Workload) OCI() bool { return strings.HasPrefix(w.URL, "oci://") }

// Algorithm is the checksum's algorithm, where it is stated or follows from the digest.
func (w Workload) Algorithm() ChecksumType {
	if w.ChecksumType != "" && w.ChecksumType != AutoChecksum {
		return w.ChecksumType
	}
	if w.hasDigest() {
		return algorithmByLength[len(w.Checksum)]
	}
	return ""
}

func (w Workload) hasDigest() bool { return w.Checksum != "" && !strings.Contains(w.Checksum, "://") }

// Digest is the one that the workload states for its image. It is empty for a checksum list, and for an OCI image's tag.
func (w Workload) Digest() string {
	if _, pinned, ok := strings.Cut(w.URL, "@sha256:"); ok && w.OCI() {
		return pinned
	} else if w.hasDigest() {
		return w.Checksum
	}
	return ""
}

// DeployInterface names the deploy interface that the workload needs. It is empty if the host's own will do.
func (w Workload) DeployInterface() string {
	switch {
	case w.CustomMethod != "":
		return "custom-agent"
	case w.Format == LiveISO:
		return "ramdisk"
	}
	return ""
}

// TakesConfigDrive is false for a live ISO, and where there is nothing to install.
func (w Workload) TakesConfigDrive() bool { return !w.IsZero() && w.DeployInterface() != "ramdisk" }

// Identity changes exactly when the host must be installed again. An image is known by its digest where there is
// one, so that a new mirror or signature changes nothing, and else by its URL without credentials.
//
// The result is stored format. Claims keep it in Ironic and compare it at each plan, so another result for the same
// workload would reinstall every host after an upgrade. The same goes for the functions that it calls.
func (w Workload) Identity() string {
	if w.IsZero() {
		return ""
	}
	image := w.URL
	if parsed, err := url.Parse(w.URL); err == nil && parsed.User != nil {
		parsed.User = nil
		image = parsed.String()
	}
	return Digest([]string{w.DeployInterface(), w.CustomMethod, cmp.Or(w.Digest(), image)})
}

// Redacted returns the workload with the secrets in its URLs masked, so that it can be stored and shown.
func (w Workload) Redacted() Workload {
	w.URL, w.Checksum = RedactURLs(w.URL), RedactURLs(w.Checksum)
	if w.WriteOnly {
		w.URL = Mask
	}
	return w
}

func (w Workload) String() string {
	if w.CustomMethod != "" {
		return "custom deploy " + w.CustomMethod
	}
	if w.WriteOnly {
		return fmt.Sprintf("the image with digest %.12s", w.Checksum)
	}
	return cmp.Or(RedactURLs(w.URL), "a system installed elsewhere")
}

// CheckChecksum applies the rules that tie a checksum to the rest of the image.
func (w Workload) CheckChecksum() error {
	optional := w.Format == LiveISO || w.CustomMethod != "" || strings.HasPrefix(w.URL, "file://")
	switch found := algorithmByLength[len(w.Checksum)]; {
	case w.WriteOnly && w.OCI():
		return errors.New("url_wo takes no OCI image; give that as url, and its login as pull_secret_wo")
	case w.WriteOnly && !w.hasDigest():
		return errors.New("with url_wo this must be the image's digest, since nothing else tells one image from another")
	case w.OCI() && w.Checksum != "":
		return errors.New("an OCI image takes no checksum; pin it with @sha256:... in the URL instead")
	case w.Checksum == "" && !w.OCI() && !optional:
		return errors.New("a disk image needs a checksum: its digest, or the URL of a checksum file")
	case w.hasDigest() && found != w.Algorithm():
		return fmt.Errorf("the digest has the length of %s, but checksum_type is %s", found, w.ChecksumType)
	}
	return nil
}

// ParseChecksum accepts a URL, a digest, "sha256:digest", or a line as sha256sum prints it, with or without --tag.
func ParseChecksum(text string) (string, error) {
	if strings.Contains(text, "://") {
		return ParseURL(text, "http", "https")
	}
	words := strings.Fields(strings.ToLower(text))
	if len(words) == 0 || strings.Contains(strings.TrimSpace(text), "\n") {
		return "", errors.New("expected one digest, or the URL of a checksum file")
	}
	sum := words[0]
	if last := len(words) - 1; last > 1 && words[last-1] == "=" {
		sum = words[last]
	}
	if named, rest, ok := strings.Cut(sum, ":"); ok && string(algorithmByLength[len(rest)]) == named {
		sum = rest
	}
	if _, err := hex.DecodeString(sum); err != nil || algorithmByLength[len(sum)] == "" {
		return "", fmt.Errorf("%.140q is neither a URL nor a digest: MD5, SHA-256 and SHA-512 have 32, 64 and 128 hex digits",
			words[0])
	}
	return sum, nil
}

// ParseImageURL accepts the schemes that Ironic fetches images by.
func ParseImageURL(text string) (string, error) {
	return ParseURL(text, "http", "https", "oci", "file")
}

// ParseURL checks a URL and folds its scheme, leaving the rest as typed so that a signature stays valid.
// Its errors never quote the text, which may hold credentials.
func ParseURL(text string, schemes ...string) (string, error) {
	text = strings.TrimSpace(text)
	parsed, err := url.Parse(text)
	switch {
	case strings.ContainsAny(text, " \t\r\n"):
		return "", errors.New("the URL contains white space; write a space as %20")
	case err != nil && strings.Contains(text, "://"):
		return "", errors.New("this is not a valid URL; check the port, and escape special characters with %")
	case err != nil || !slices.Contains(schemes, parsed.Scheme):
		return "", fmt.Errorf("the URL must start with %s://", strings.Join(schemes, ":// or "))
	case parsed.Hostname() == "" && parsed.Scheme != "file":
		return "", errors.New("the URL has no host")
	}
	return parsed.Scheme + text[len(parsed.Scheme):], nil
}
