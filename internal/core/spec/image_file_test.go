package spec

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestFormatOf(t *testing.T) {
	for beginning, format := range map[string]ImageFormat{
		"QFI\xfb": "qcow2", "KDMV": "vmdk", "# Disk DescriptorFile": "vmdk", strings.Repeat("<", 64) + "\x7f\x10\xda\xbe": "vdi",
		"vhdxfile": "vhdx", "\xeb\x63\x90": RawImage, "\x1f\x8b": RawImage, "\x28\xb5\x2f\xfd": "",
	} {
		assert.Equal(t, format, FormatOf(append([]byte(beginning), make([]byte, FormatBytes)...)), "%q", beginning)
	}
	assert.Empty(t, FormatOf([]byte("QFI")))
}

func TestListedAlgorithm(t *testing.T) {
	md5, sha256, sha512 := strings.Repeat("a", 32), strings.Repeat("B", 64), strings.Repeat("c", 128)
	for list, algorithm := range map[string]ChecksumType{
		sha256 + "\n": "sha256",
		md5 + "  b.img\r\n" + sha512 + " *a.img\r\n":                                      "sha512",
		"# a.img: 9 bytes\nSHA256 (a.img) = " + sha256:                                    "sha256",
		"-----BEGIN PGP SIGNED MESSAGE-----\nHash: SHA256\n\nMD5 (a.img) = " + md5 + "\n": "md5",
		"":                             "",
		sha256 + "  ./a.img":           "",
		sha256 + "  a.img.xz":          "",
		"SHA256 (ba.img) = " + sha256:  "",
		"# " + sha256 + "  a.img":      "",
		sha256[:40] + "  a.img\na.img": "",
	} {
		assert.Equal(t, algorithm, ListedAlgorithm(list, "a.img"), list)
	}
}

func TestFileNameIsAsTyped(t *testing.T) {
	for address, name := range map[string]string{
		"http://h/d/a.img?sig=x/y": "a.img", "http://h/a%20b.img": "a%20b.img", "http://h/é+1.img": "é+1.img", "file:///srv/a.img": "a.img",
	} {
		assert.Equal(t, name, FileName(address))
	}
}
