package starter

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

// ownFiles are, with the database, all that a site cannot make again.
var ownFiles = []string{settingsFile, LocalConfigFile, PasswordFile, publishKeyFile, AuthorityFile, authorityKeyFile}

// snapshotFile is a copy of the database on its way into or out of a backup.
const snapshotFile = "snapshot.sqlite"

// BackUp writes a new ZIP file that only its owner reads, and returns its path. The site may be running.
// busy names the nodes that Ironic was working on.
func (s Site) BackUp(ctx context.Context, file string) (path string, busy []string, err error) {
	settings, err := s.Settings()
	if err != nil {
		return "", nil, err
	}
	if file == "" {
		file = s.Path("backup-" + timeStamp() + ".zip")
	}
	if path, err = absolute(file); err != nil {
		return "", nil, err
	}
	if exists(path) {
		return "", nil, fmt.Errorf("%s exists: give FILE a new name", path)
	}
	if isWithin(resolved(path), resolved(s.ImagesDir(settings))) {
		return "", nil, fmt.Errorf("a backup holds every password, so it cannot go into the folder of images, %s", s.ImagesDir(settings))
	}
	unlock, err := s.lockSetup(ctx)
	if err != nil {
		return "", nil, err
	}
	defer unlock()
	if err := s.requireDatabase(); err != nil {
		return "", nil, err
	}
	if !exists(s.softwareDir(settings.Software)) {
		return "", nil, errors.New("the site has not run since it was restored: run make site first")
	}
	snapshot := filepath.Join(s.Path(ironicFolder), snapshotFile)
	defer func() { _ = ironicd.RemoveDatabase(snapshot) }()
	if err := ironicd.CopyDatabase(ctx, s.sandbox(settings), ironicd.DatabaseFile, snapshotFile); err != nil {
		return "", nil, fmt.Errorf("cannot back up: %s", lastLine(err.Error()))
	}
	if busy, err = s.busyNodes(ctx, settings, snapshotFile); err != nil {
		return "", nil, err
	}
	sources := map[string]string{databaseFile: snapshot}
	for _, name := range ownFiles {
		sources[name] = s.Path(name)
	}
	if err := writeArchive(path, sources); err != nil {
		return "", nil, fmt.Errorf("cannot write %s: %w", path, err)
	}
	return path, busy, nil
}

func writeArchive(path string, sources map[string]string) error {
	return streamPrivate(path, func(file io.Writer) error {
		archive := zip.NewWriter(file)
		for name, source := range sources {
			header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Now()}
			header.SetMode(0o600)
			entry, err := archive.CreateHeader(header)
			if err != nil {
				return err
			}
			if err := copyFrom(entry, os.DirFS(filepath.Dir(source)), filepath.Base(source)); err != nil {
				return err
			}
		}
		return archive.Close()
	})
}

func copyFrom(target io.Writer, files fs.FS, name string) error {
	source, err := files.Open(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(target, source)
	return errors.Join(err, source.Close())
}

// Restore puts a backup in the place of a stopped site, or into a new folder. It checks the whole backup first.
// It deletes nothing: kept is the folder that has the files that it replaced, if there were any.
func (s Site) Restore(ctx context.Context, file string) (kept string, err error) {
	if file == "" {
		return "", errors.New("set FILE to the backup to restore")
	}
	if file, err = absolute(file); err != nil {
		return "", err
	}
	archive, err := zip.OpenReader(file)
	if err != nil {
		return "", fmt.Errorf("cannot read the backup %s: %w", file, err)
	}
	defer func() { _ = archive.Close() }()
	unlock, err := s.lockSetup(ctx)
	if err != nil {
		return "", err
	}
	defer unlock()
	unlockServing, err := s.lockServing()
	if err != nil {
		return "", err
	}
	defer unlockServing()

	cached, _, err := Prepare(ctx)
	if err != nil {
		return "", err
	}
	staged := Site{Dir: s.Path("restoring")}
	defer func() { _ = os.RemoveAll(staged.Dir) }()
	if err := staged.unpack(ctx, archive, cached); err != nil {
		return "", fmt.Errorf("%s is not a whole backup of a site, so nothing was changed: %s", file, lastLine(err.Error()))
	}
	// The database goes first and comes last, since a site without one refuses to start.
	if exists(s.Path(settingsFile)) || exists(s.Path(databaseFile)) {
		kept = s.Path("replaced-" + timeStamp())
		if err := moveFiles(s.Dir, kept, slices.Concat([]string{databaseFile, databaseFile + "-wal", databaseFile + "-shm"}, ownFiles)); err != nil {
			return "", err
		}
	}
	return kept, moveFiles(staged.Dir, s.Dir, slices.Concat(ownFiles, []string{databaseFile}))
}

// unpack takes only the files that it knows by name, and checks that a site can start from them.
func (s Site) unpack(ctx context.Context, archive fs.FS, cached ironicd.Installation) error {
	if err := errors.Join(os.RemoveAll(s.Dir), os.MkdirAll(s.Path(ironicFolder), 0o755)); err != nil {
		return err
	}
	for _, name := range slices.Concat(ownFiles, []string{databaseFile}) {
		if err := streamPrivate(s.Path(name), func(file io.Writer) error { return copyFrom(file, archive, name) }); err != nil {
			return err
		}
	}
	if _, err := s.Settings(); err != nil {
		return err
	}
	if _, err := s.secrets(); err != nil {
		return err
	}
	return ironicd.CopyDatabase(ctx, cached.Sandbox(s.Path(ironicFolder)), ironicd.DatabaseFile, snapshotFile)
}

// moveFiles moves those of the named files that exist, in order.
func moveFiles(from, to string, names []string) error {
	if err := os.MkdirAll(filepath.Join(to, ironicFolder), 0o755); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.Rename(filepath.Join(from, name), filepath.Join(to, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func timeStamp() string {
	return time.Now().UTC().Format("20060102T150405.000Z")
}
