package step

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"

type (
	// CheckImage asks the servers of an image and of its checksum list, and fills Image. An empty URL is not asked for.
	CheckImage struct {
		question
		URL, ChecksumURL string
		// Hash, if set, also has the whole image read and hashed with this algorithm.
		Hash spec.ChecksumType
	}
	// FindMACs fills MACOwners.
	FindMACs struct {
		question
		MACs []string
	}
)

// ImageCheck is what could be learnt of an image from where the provider runs. The zero value is nothing.
type ImageCheck struct {
	Image, Checksums WebFile
	// Probe is the answer to the HEAD request that Ironic begins with.
	Probe Probe
	// CanHash says that the server sends the image, and that no question has asked for its digest yet.
	CanHash bool
	// Digest is that of the whole image. If it was asked for and is empty, NotHashed says why.
	Digest, NotHashed string

	// The rest describes the Ironic that would install the image.
	Redirects RedirectSupport
	// AsksForSize is set if Ironic needs the size of every image for a node whose memory it knows.
	AsksForSize bool
	// UnpacksZstandard is set if the conductor unpacks such an image when it downloads one.
	UnpacksZstandard bool
	// ConductorDownloads is set if the conductor downloads the images of at least one node. It is looked up only for a
	// Zstandard image.
	ConductorDownloads bool
}

// WebFile is a web server's answer to a download. It is zero if the server was not asked.
type WebFile struct {
	// Missing is the status with which the server said that there is no such file: "404 Not Found".
	Missing string
	// Denied is the status with which the server turned down the login or signature in the URL.
	Denied string
	// NoAnswer says why nothing is known of the file. Ironic may still get it.
	NoAnswer string
	// Found says that the server sent the file. Head is its beginning, and Whole says that there is no more.
	Found, Whole bool
	Head         []byte
	// Size is the length of the whole file, or zero if the server did not tell.
	Size int64
	// WebPage says that the file is HTML, such as a folder's index or a login form.
	WebPage bool
	// MovedTo is where the server redirects Ironic's kind of request to, without credentials or signature.
	MovedTo string
}

// Probe is the answer to a HEAD request for a file that can be downloaded. It is zero if nothing speaks against it.
type Probe struct {
	// Refused is the status, unless it is 200 or one that may pass.
	Refused string
	// NoLength says that the answer has no Content-Length.
	NoLength bool
}

// ListedDigests are those that the checksum list has for the image. The name that a redirect leads to comes first,
// because a name such as "latest" only stands for it.
func (c ImageCheck) ListedDigests(imageURL string) (digests []string) {
	for _, address := range []string{c.Image.MovedTo, imageURL} {
		if address != "" && c.Checksums.Whole {
			digests = append(digests, spec.ListedDigests(string(c.Checksums.Head), spec.FileName(address))...)
		}
	}
	return digests
}

// WantedDigest is the digest that the workload's image must have: the one given, or that in its checksum list.
// It is empty if neither tells.
func (c ImageCheck) WantedDigest(w spec.Workload) string {
	if spec.AlgorithmOf(w.Checksum) != "" {
		return w.Checksum
	}
	for _, digest := range c.ListedDigests(w.URL) {
		if stated := w.Algorithm(); stated == "" || stated == spec.AlgorithmOf(digest) {
			return digest
		}
	}
	return ""
}

// RedirectSupport is what an Ironic does with an image whose URL redirects.
type RedirectSupport int

// Kinds of support.
const (
	FollowsRedirects RedirectSupport = iota
	MayFailOnRedirects
	FailsOnRedirects
)

// MACOwners has the nodes that are known to have each MAC address.
type MACOwners map[string][]MACOwner

// MACOwner is a node, and its name in messages.
type MACOwner struct{ UUID, Label string }
