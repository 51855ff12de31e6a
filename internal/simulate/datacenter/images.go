package datacenter

import (
	"bytes"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
)

// ImageServer is the URL of the web server that holds images. Any path that has not been added is a 404.
const ImageServer = "http://" + imageHost

const (
	imageHost     = "192.0.2.2"
	imageBytes    = 1024
	isoMarkOffset = 32769
	qcow2Magic    = "QFI\xfb"
)

// Image is a file on the image server.
type Image struct {
	URL string
	// Digest is its SHA-256 in hex.
	Digest string
}

type file []byte

func (f file) qcow2() bool { return bytes.HasPrefix(f, []byte(qcow2Magic)) }

// AddFile serves a file, such as a checksum list, in place of any with that name.
func (d *Datacenter) AddFile(name string, content []byte) Image {
	d.enter()
	defer d.leave()
	d.files["/"+name] = bytes.Clone(content)
	digest := sha256.Sum256(content)
	return Image{URL: ImageServer + "/" + name, Digest: hex.EncodeToString(digest[:])}
}

// AddImage serves a disk image with a partition table. It is raw unless the name ends in ".qcow2" or ".iso".
func (d *Datacenter) AddImage(name string) Image {
	content := make([]byte, imageBytes)
	switch path.Ext(name) {
	case ".qcow2":
		copy(content, qcow2Magic+"\x00\x00\x00\x03")
		binary.BigEndian.PutUint64(content[24:], 2<<30) // the size of the disk
	case ".iso":
		content = append(make([]byte, isoMarkOffset), "CD001"...)
	default:
		copy(content[446:], "\x80\x00\x02\x00\x83\x00\x02\x00\x01\x00\x00\x00\x01\x00\x00\x00") // one partition, in the second sector
		copy(content[510:], "\x55\xaa")
	}
	copy(content[imageBytes/2:], name) // so that each image has its own digest
	return d.AddFile(name, content)
}

// AddCorruptImage serves an image that does not have the digest that is returned.
func (d *Datacenter) AddCorruptImage(name string) Image {
	image, other := d.AddImage(name), sha256.Sum256([]byte(name))
	image.Digest = hex.EncodeToString(other[:])
	return image
}

// AddMissingImage returns an image whose URL is a 404. It also removes one that was served.
func (d *Datacenter) AddMissingImage(name string) Image {
	image := d.AddImage(name)
	d.enter()
	defer d.leave()
	delete(d.files, "/"+name)
	return image
}

// AddFirmware serves a file that brings a component, "bios" or "bmc", to a version.
func (d *Datacenter) AddFirmware(component, version string) Image {
	return d.AddFile(component+"-"+version+".bin", []byte("firmware "+component+" "+version))
}

func (d *Datacenter) serveFile(r *http.Request) *http.Response {
	content, found := d.files[r.URL.Path]
	status, header := http.StatusOK, http.Header{"Content-Type": {"application/octet-stream"}}
	var first, last int
	switch parsed, _ := fmt.Sscanf(r.Header.Get("Range"), "bytes=%d-%d", &first, &last); {
	case !found:
		status = http.StatusNotFound
	case parsed > 0 && (first < 0 || first >= len(content) || parsed == 2 && last < first):
		status, content = http.StatusRequestedRangeNotSatisfiable, nil
	case parsed > 0:
		if parsed == 1 || last >= len(content) {
			last = len(content) - 1
		}
		header.Set("Content-Range", fmt.Sprintf("bytes %d-%d/%d", first, last, len(content)))
		status, content = http.StatusPartialContent, content[first:last+1]
	}
	reply := response(r, status, header, content)
	if r.Method == http.MethodHead {
		reply.Body = http.NoBody
	}
	return reply
}

// download is how Ironic, an agent or a BMC gets a file.
func (d *Datacenter) download(address string) (file, error) {
	if parsed, err := url.Parse(address); err == nil && parsed.Host == imageHost {
		if content, found := d.files[parsed.Path]; found {
			return content, nil
		}
	}
	return nil, failure("Validation of image href %s failed, reason: Got HTTP code 404 instead of 200 in response to HEAD request.", address)
}

// verify checks an image against the digest in instance_info, or in the checksum list that is named there.
func (d *Datacenter) verify(image file, address string, info object) error {
	expected := text(info["image_os_hash_value"])
	if expected == "" {
		expected = text(info["image_checksum"])
	}
	if strings.Contains(expected, "://") {
		list, err := d.download(expected)
		if err != nil {
			return err
		}
		address, _, _ = strings.Cut(address, "?")
		if expected = listedDigest(string(list), path.Base(address)); expected == "" {
			return errors.New("the checksum file does not contain the name of the image")
		}
	}
	short, long := sha256.Sum256(image), sha512.Sum512(image)
	if actual := hex.EncodeToString(short[:]); !strings.EqualFold(expected, actual) && !strings.EqualFold(expected, hex.EncodeToString(long[:])) {
		return failure("Error verifying image checksum: Image failed to verify against checksum. expected checksum: %s; calculated checksum: %s", expected, actual)
	}
	return nil
}

// listedDigest reads a list that is one bare digest, or has lines "digest  name".
func listedDigest(list, name string) string {
	if words := strings.Fields(list); len(words) == 1 {
		return words[0]
	}
	for line := range strings.Lines(list) {
		if words := strings.Fields(line); len(words) == 2 && strings.TrimPrefix(words[1], "*") == name {
			return words[0]
		}
	}
	return ""
}
