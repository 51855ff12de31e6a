package ironicd

import (
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"
)

// PublishedFiles serves what the Ironic in dir publishes for BMCs and agents to fetch.
func PublishedFiles(dir string) http.Handler {
	root := filepath.Join(dir, HTTPFolder)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Ironic publishes an image that it has downloaded as a link to its own path, inside the sandbox.
		target, _ := os.Readlink(filepath.Join(root, path.Clean("/"+r.URL.Path)))
		if name, linked := strings.CutPrefix(target, InSandbox(nodeImagesFolder)); linked {
			serveFile(w, r, filepath.Join(dir, nodeImagesFolder), name, readByOwner)
		} else {
			serveFile(w, r, root, r.URL.Path, readByOwner)
		}
	})
}

// Files serves the plain files under dir. It lists no folder, follows no link out of dir, and serves nothing whose path
// has a name that starts with a dot. It also keeps back a file that other users of this machine may not read.
func Files(dir string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { serveFile(w, r, dir, r.URL.Path, readByAll) })
}

// The permission that a file must have to be served.
const (
	readByOwner os.FileMode = 0o400
	readByAll   os.FileMode = 0o004
)

func serveFile(w http.ResponseWriter, r *http.Request, dir, name string, needed os.FileMode) {
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		w.Header().Set("Allow", "GET, HEAD")
		http.Error(w, "files can only be read", http.StatusMethodNotAllowed)
		return
	}
	name = path.Clean("/" + name)
	root, err := os.OpenRoot(dir)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer func() { _ = root.Close() }()
	// Without O_NONBLOCK, opening a named pipe would wait for ever.
	file, err := root.OpenFile("."+name, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer func() { _ = file.Close() }()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() || strings.Contains(name, "/.") {
		http.NotFound(w, r)
		return
	}
	if info.Mode()&needed == 0 {
		http.Error(w, "this file is private: to serve it, run chmod a+r on it", http.StatusForbidden)
		return
	}
	http.ServeContent(w, r, name, info.ModTime(), file)
}
