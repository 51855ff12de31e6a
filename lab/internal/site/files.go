package site

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// Ironic builds boot media from these, but no simulated server runs their code.
const (
	kernelFile     = "deploy.kernel"
	ramdiskFile    = "deploy.initramfs"
	uefiLoaderFile = "esp.img"
	biosLoaderFile = "isolinux.bin"
)

// fileServer serves the images that were added, and Ironic's HTTP root.
type fileServer struct {
	*httptest.Server
	mu    sync.Mutex
	added map[string][]byte
}

func (s *Site) startFileServer() error {
	root := filepath.Join(s.Dir, ironicd.HTTPFolder)
	s.files = &fileServer{added: map[string][]byte{}}
	published := ironicd.PublishedFiles(s.Dir)
	started := time.Now()
	s.files.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.files.mu.Lock()
		content, added := s.files.added[r.URL.Path]
		s.files.mu.Unlock()
		if added {
			http.ServeContent(w, r, r.URL.Path, started, bytes.NewReader(content))
		} else {
			published.ServeHTTP(w, r)
		}
	}))

	s.KernelURL, s.RamdiskURL = s.fileURL(kernelFile), s.fileURL(ramdiskFile)
	s.ImageURL, s.ImageChecksum = s.AddImage("default")
	s.ISOURL = s.AddISO("default")
	err := os.MkdirAll(root, 0o755)
	for _, name := range []string{kernelFile, ramdiskFile, uefiLoaderFile, biosLoaderFile} {
		err = errors.Join(err, os.WriteFile(filepath.Join(root, name), filler(name), 0o644))
	}
	return err
}

// AddImage serves a small raw disk image that is unique to its name. Its URL
// plus ".sha256sum" serves its checksum in the format of sha256sum.
func (s *Site) AddImage(name string) (imageURL, sha256Hex string) {
	file := name + ".raw"
	content := DiskImage(file)
	sha256Hex = fmt.Sprintf("%x", sha256.Sum256(content))
	s.AddFile(file+".sha256sum", []byte(sha256Hex+"  "+file+"\n"))
	return s.AddFile(file, content), sha256Hex
}

// AddISO serves a small ISO, which servers' records name by the returned URL.
func (s *Site) AddISO(name string) string {
	file := name + ".iso"
	return s.AddFile(file, sim.NewISO(s.fileURL("images/"+file)))
}

// AddFile serves content under a name, and returns its URL.
func (s *Site) AddFile(name string, content []byte) string {
	s.files.mu.Lock()
	defer s.files.mu.Unlock()
	s.files.added["/images/"+name] = content
	return s.fileURL("images/" + name)
}

func (s *Site) fileURL(path string) string {
	return s.files.URL + (&url.URL{Path: "/" + path}).EscapedPath()
}

// DiskImage is a small raw disk that is unique to its name. It has one partition, because the provider and Ironic
// refuse a disk with none.
func DiskImage(name string) []byte {
	const firstPartition, signature = 446, 510
	content := filler(name)
	// The entry is for a bootable Linux partition from the second sector to the last.
	copy(content[firstPartition:], []byte{0x80, 0, 2, 0, 0x83, 2, 2, 0, 1, 0, 0, 0, 127, 0, 0, 0})
	copy(content[signature:], []byte{0x55, 0xaa})
	return content
}

// filler returns bytes that Ironic's image inspection takes for a raw image.
func filler(name string) []byte {
	content := make([]byte, 64<<10)
	copy(content, "lab file "+name+"\n")
	return content
}
