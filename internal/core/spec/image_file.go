package spec

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"net/url"
	"strings"
)

// The formats that Ironic and its agent accept at their defaults.
const (
	// RawImage is written to the disk as it is.
	RawImage   ImageFormat = "raw"
	QCOW2Image ImageFormat = "qcow2"
)

// FormatBytes is how much of an image InspectImage needs. The last mark that it reads is that of an ISO.
const FormatBytes = isoMarkOffset + len(isoMark)

const (
	sectorBytes   = 512
	isoMark       = "CD001"
	isoMarkOffset = 32769
)

// Archive is a way to compress or pack a file.
type Archive string

// Zstandard is the one archive that Ironic can unpack, and only when its conductor downloads the image.
const Zstandard Archive = "Zstandard"

// ImageFile is what the first bytes of a file say about it.
type ImageFile struct {
	// Archive is set for a packed file, whose content is not looked at.
	Archive Archive
	// Format is RawImage for a file in no format that wraps a disk. It is empty for an archive.
	Format ImageFormat
	// Partitioned is set if a raw file begins with an MBR. A disk with a GPT has one too.
	Partitioned bool
	// ISO is set if a raw file has the file system of a CD.
	ISO bool
	// NeedsOtherFile is set if a qcow2 image keeps its data in a backing file or a data file.
	NeedsOtherFile bool
	// DiskBytes is the size of the disk in a qcow2 image.
	DiskBytes uint64
}

// fileMark is the bytes by which a kind of file is known.
type fileMark struct {
	offset int
	text   string
}

func (m fileMark) in(head []byte) bool {
	return len(head) > m.offset && bytes.HasPrefix(head[m.offset:], []byte(m.text))
}

var knownFiles = []struct {
	mark fileMark
	file ImageFile
}{
	{fileMark{0, "\x28\xb5\x2f\xfd"}, ImageFile{Archive: Zstandard}},
	{fileMark{0, "\x1f\x8b\x08"}, ImageFile{Archive: "gzip"}},
	{fileMark{0, "\xfd7zXZ\x00"}, ImageFile{Archive: "xz"}},
	{fileMark{0, "BZh"}, ImageFile{Archive: "bzip2"}},
	{fileMark{0, "\x04\x22\x4d\x18"}, ImageFile{Archive: "LZ4"}},
	{fileMark{0, "PK\x03\x04"}, ImageFile{Archive: "zip"}},
	{fileMark{0, "7z\xbc\xaf\x27\x1c"}, ImageFile{Archive: "7z"}},
	{fileMark{0, "QFI\xfb"}, ImageFile{Format: QCOW2Image}},
	{fileMark{0, "KDMV"}, ImageFile{Format: "vmdk"}},
	{fileMark{0, "# Disk DescriptorFile"}, ImageFile{Format: "vmdk"}},
	{fileMark{0, "vhdxfile"}, ImageFile{Format: "vhdx"}},
	{fileMark{0, "conectix"}, ImageFile{Format: "vhd"}},
	{fileMark{0, "QED\x00"}, ImageFile{Format: "qed"}},
	{fileMark{0, "LUKS\xba\xbe"}, ImageFile{Format: "luks"}},
	{fileMark{64, "\x7f\x10\xda\xbe"}, ImageFile{Format: "vdi"}},
	{fileMark{257, "ustar"}, ImageFile{Archive: "tar"}},
}

// InspectImage tells the kind of a file from its first FormatBytes, or from all of a shorter one.
func InspectImage(head []byte) ImageFile {
	for _, known := range knownFiles {
		switch {
		case !known.mark.in(head):
		case known.file.Format == QCOW2Image && len(head) >= sectorBytes:
			return inspectQCOW2(head)
		default:
			return known.file
		}
	}
	return ImageFile{
		Format:      RawImage,
		Partitioned: fileMark{sectorBytes - 2, "\x55\xaa"}.in(head),
		ISO:         fileMark{isoMarkOffset, isoMark}.in(head),
	}
}

func inspectQCOW2(head []byte) ImageFile {
	const dataFileFeature = 1 << 2
	number := binary.BigEndian
	version, backingFile, size, features := number.Uint32(head[4:]), number.Uint64(head[8:]), number.Uint64(head[24:]), number.Uint64(head[72:])
	return ImageFile{Format: QCOW2Image, DiskBytes: size, NeedsOtherFile: backingFile != 0 || version >= 3 && features&dataFileFeature != 0}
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

// ListedDigests are the digests that a checksum list has for a file, in lower case. The list is one bare digest, or
// has lines "digest  name", "digest *name" or "SHA256 (name) = digest".
func ListedDigests(list, name string) (digests []string) {
	if bare := strings.TrimSpace(list); AlgorithmOf(bare) != "" {
		return []string{strings.ToLower(bare)}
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
		case strings.TrimPrefix(last, "*") == name && AlgorithmOf(first) != "":
			digests = append(digests, strings.ToLower(first))
		case words[1] == "("+name+")" && AlgorithmOf(last) != "":
			digests = append(digests, strings.ToLower(last))
		}
	}
	return digests
}

// AlgorithmOf goes by the length of a digest. It is empty for any other text.
func AlgorithmOf(digest string) ChecksumType {
	if _, err := hex.DecodeString(digest); err != nil {
		return ""
	}
	return algorithmByLength[len(digest)]
}
