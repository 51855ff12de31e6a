// Package starter is the starter site: a lasting Ironic for real servers, on one machine. It has none of the lab's
// concessions, and keeps its data, its secrets and its software in one folder.
package starter

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

// Files and folders in a site's folder.
const (
	// PasswordFile holds the password of Username, and AuthorityFile the certificate by which clients know the site.
	PasswordFile  = "password"
	AuthorityFile = "ca.pem"
	// LocalConfigFile holds the user's own settings of Ironic, which override the site's.
	LocalConfigFile = "local.conf"

	authorityKeyFile = "ca-key.pem"
	publishKeyFile   = "publish-key"
	settingsFile     = "settings.json"
	setupLockFile    = "setup.lock"
	serveLockFile    = "serve.lock"
	// runningFile holds the fingerprint of what the running site was started with.
	runningFile    = "running"
	imagesFolder   = "images"
	softwareFolder = "software"
	// ironicFolder is the only part of the site that Ironic can write to.
	ironicFolder = "ironic"
	databaseFile = ironicFolder + "/" + ironicd.DatabaseFile
)

const folderName = "baremetal-site"

// Site is a site's folder, which need not exist yet.
type Site struct {
	Dir string
}

// At returns the site in dir, or the one in the default folder if dir is empty.
func At(dir string) (site Site, err error) {
	if dir == "" {
		dir, err = defaultDir()
	} else {
		dir, err = absolute(dir)
	}
	return Site{Dir: dir}, err
}

func defaultDir() (string, error) {
	if os.Geteuid() == 0 {
		return "/var/lib/" + folderName, nil
	}
	if state := os.Getenv("XDG_STATE_HOME"); filepath.IsAbs(state) {
		return filepath.Join(state, folderName), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "state", folderName), err
}

// Path returns the path of a file in the site's folder.
func (s Site) Path(name string) string {
	return filepath.Join(s.Dir, name)
}

// LogPath returns the path of Ironic's log.
func (s Site) LogPath() string {
	return filepath.Join(s.Dir, ironicFolder, ironicd.LogFile)
}

// lockSetup creates the folder, and waits until no other command changes the site.
func (s Site) lockSetup(ctx context.Context) (unlock func(), err error) {
	entries, err := os.ReadDir(s.Dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("cannot use the site's folder: %w", err)
	}
	if len(entries) > 0 && !exists(s.Path(setupLockFile)) {
		return nil, fmt.Errorf("%s holds other files, and no site: give SITE a new or empty folder", s.Dir)
	}
	if err := os.MkdirAll(s.Dir, 0o755); err != nil {
		return nil, fmt.Errorf("cannot create the site's folder: %w", err)
	}
	// The database has every BMC's password, so nobody else may enter.
	if err := os.Chmod(s.Dir, 0o700); err != nil {
		return nil, err
	}
	return cache.Lock(ctx, s.Path(setupLockFile))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// writePrivate writes a file that only its owner reads. A crash leaves the old content or the new, never a part.
func writePrivate(path string, content []byte) error {
	return streamPrivate(path, func(file io.Writer) error {
		_, err := file.Write(content)
		return err
	})
}

// streamPrivate is writePrivate for content that may be too large for memory.
func streamPrivate(path string, write func(io.Writer) error) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".new-")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
