package spec

import (
	"bytes"
	"encoding/hex"
	"net/url"
	"strings"
)

// RawImage is written to the disk as it is.
const RawImage ImageFormat = "raw"

// FormatBytes is how much of an image FormatOf needs.
const FormatBytes = 512

// FormatOf goes by an image's first bytes. A file in no format that wraps a disk is raw. It is empty where the bytes
// do not tell.
func FormatOf(head []byte) ImageFormat {
	at := func(offset int, magic string) bool { return bytes.HasPrefix(head[offset:], []byte(magic)) }
	switch {
	case len(head) < FormatBytes, at(0, "\x28\xb5\x2f\xfd"): // Ironic can unpack Zstandard, and we do not look inside
		return ""
	case at(0, "QFI\xfb"):
		return "qcow2"
	case at(0, "KDMV"), at(0, "# Disk DescriptorFile"):
		return "vmdk"
	case at(64, "\x7f\x10\xda\xbe"):
		return "vdi"
	case at(0, "vhdxfile"):
		return "vhdx"
	}
	return RawImage
}

// ChecksumURL is empty unless the checksum is in a file that Ironic or its agent reads.
func (w Workload) ChecksumURL() string {
	if w.hasDigest() || w.DeployInterface() != "" {
		return ""
	}
	return w.Checksum
}

// FileName is the name under which the agent looks for an image in a checksum list. It keeps escapes such as %20.
func FileName(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return ""
	}
	path := parsed.EscapedPath()
	if parsed.RawPath != "" {
		path = parsed.RawPath
	}
	return path[strings.LastIndex(path, "/")+1:]
}

// ListedAlgorithm is the kind of the digest that the agent takes from a checksum list for a file, or empty if it finds
// none. The list is one bare digest, or has lines "digest  name", "digest *name" or "SHA256 (name) = digest".
func ListedAlgorithm(list, name string) ChecksumType {
	if algorithm := algorithmOf(strings.TrimSpace(list)); algorithm != "" {
		return algorithm
	}
	for line := range strings.Lines(list) {
		if !strings.Contains(line, name) {
			continue
		}
		words := strings.Fields(line)
		if len(words) < 2 || strings.HasPrefix(words[0], "#") {
			continue
		}
		first, last := words[0], words[len(words)-1]
		switch {
		case strings.TrimPrefix(last, "*") == name && algorithmOf(first) != "":
			return algorithmOf(first)
		case words[1] == "("+name+")" && algorithmOf(last) != "":
			return algorithmOf(last)
		}
	}
	return ""
}

func algorithmOf(digest string) ChecksumType {
	if _, err := hex.DecodeString(digest); err != nil {
		return ""
	}
	return algorithmByLength[len(digest)]
}
