package step

type (
	// CheckImage asks the servers of an image and of its checksum list, and fills Image. An empty URL is not asked for.
	CheckImage struct {
		question
		URL, ChecksumURL string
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
	Redirects        RedirectSupport
}

// WebFile is a web server's definite answer. It is zero if there was none.
type WebFile struct {
	// Missing is the status with which the server said that there is no such file: "404 Not Found".
	Missing string
	// Found says that the server sent the file. Head is its beginning, and Whole says that there is no more.
	Found, Whole bool
	Head         []byte
	// WebPage says that the server sent HTML: a folder's index, or a login form that Ironic may get past.
	WebPage bool
	// MovedTo is where the server redirects Ironic's kind of request to, without credentials or signature.
	MovedTo string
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
