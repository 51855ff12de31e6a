package spec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestInspectImage(t *testing.T) {
	at := func(offset int, mark string) string { return strings.Repeat("\x00", offset) + mark }
	const qcow2 = "QFI\xfb\x00\x00\x00\x03"
	for beginning, file := range map[string]ImageFile{
		"KDMV":                     {Format: "vmdk"},
		"# Disk DescriptorFile":    {Format: "vmdk"},
		at(64, "\x7f\x10\xda\xbe"): {Format: "vdi"},
		"vhdxfile":                 {Format: "vhdx"},
		"conectix":                 {Format: "vhd"},
		"\x1f\x8b\x08":             {Archive: "gzip"},
		"\xfd7zXZ\x00":             {Archive: "xz"},
		"BZh9":                     {Archive: "bzip2"},
		"PK\x03\x04":               {Archive: "zip"},
		"\x28\xb5\x2f\xfd":         {Archive: Zstandard},
		at(257, "ustar"):           {Archive: "tar"},
		"some text":                {Format: RawImage},
		at(510, "\x55\xaa"):        {Format: RawImage, Partitioned: true},
		at(32769, "CD001"):         {Format: RawImage, ISO: true},
		qcow2 + at(22, "\x02"):     {Format: QCOW2Image, DiskBytes: 512},
		qcow2 + at(7, "\x70"):      {Format: QCOW2Image, NeedsOtherFile: true},
		qcow2 + at(71, "\x04"):     {Format: QCOW2Image, NeedsOtherFile: true},
		qcow2 + at(71, "\x08"):     {Format: QCOW2Image},
	} {
		assert.Equal(t, file, InspectImage(append([]byte(beginning), make([]byte, FormatBytes)...)[:FormatBytes]), "%.40q", beginning)
	}
	assert.Equal(t, ImageFile{Format: QCOW2Image}, InspectImage([]byte("QFI\xfb")))
	assert.Equal(t, ImageFile{Format: RawImage}, InspectImage(nil))
}

func TestListedDigests(t *testing.T) {
	md5, sha256, sha512 := strings.Repeat("a", 32), strings.Repeat("b", 64), strings.Repeat("c", 128)
	for list, digests := range map[string][]string{
		strings.ToUpper(sha256) + "\n":                 {sha256},
		md5 + "  b.img\r\n" + sha512 + " *a.img\r\n":   {sha512},
		"# a.img: 9 bytes\nSHA256 (a.img) = " + sha256: {sha256},
		"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nMD5 (a.img) = " + md5 + "\nSHA256 (a.img) = " + sha256: {md5, sha256},
		"":                             nil,
		sha256 + "  ./a.img":           nil,
		sha256 + "  a.img.xz":          nil,
		"SHA256 (ba.img) = " + sha256:  nil,
		"# " + sha256 + "  a.img":      nil,
		sha256[:40] + "  a.img\na.img": nil,
	} {
		assert.Equal(t, digests, ListedDigests(list, "a.img"), list)
	}
}

func TestFileNameIsAsTyped(t *testing.T) {
	for address, name := range map[string]string{
		"http://h/d/a.img?sig=x/y": "a.img", "http://h/a%20b.img": "a%20b.img", "http://h/é+1.img": "é+1.img", "file:///srv/a.img": "a.img",
	} {
		assert.Equal(t, name, FileName(address))
	}
}
