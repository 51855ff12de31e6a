package starter

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

const (
	imagesPath = "/images/"
	// stopGrace is a little longer than the minute that Ironic gives its running work when it is asked to end.
	stopGrace = 75 * time.Second
)

// Serve runs a site that has been set up, until the context ends. It calls ready once Ironic answers.
func (s Site) Serve(ctx context.Context, ready func()) error {
	settings, err := s.Settings()
	if err != nil {
		return err
	}
	unlock, err := s.lockServing()
	if err != nil {
		return err
	}
	defer unlock()
	secret, err := s.secrets()
	if err != nil {
		return err
	}
	if err := s.requireDatabase(); err != nil {
		return err
	}
	if err := checkPorts(ctx, settings, Settings{}); err != nil {
		return err
	}
	if err := errors.Join(s.writeIronicFiles(settings, secret), writePrivate(s.Path(runningFile), s.fingerprint())); err != nil {
		return err
	}

	listener, err := listen(ctx, settings.web(), "HTTP_PORT")
	if err != nil {
		return err
	}
	web := &http.Server{Handler: s.webHandler(settings, secret.publishKey), ReadHeaderTimeout: time.Minute, IdleTimeout: 10 * time.Minute}
	defer func() { _ = web.Close() }()
	webEnded := make(chan error, 1)
	go func() { webEnded <- web.Serve(listener) }()

	ironic, err := s.startIronic(ctx, settings, secret)
	if errors.Is(err, context.Canceled) {
		return nil
	} else if err != nil {
		return err
	}
	defer ironic.Stop(stopGrace)
	ready()
	select {
	case <-ctx.Done():
		return nil
	case <-ironic.Done():
		return s.ironicFailure("has ended")
	case err := <-webEnded:
		return fmt.Errorf("the web server has ended: %w", err)
	}
}

// webHandler serves the user's images to anybody, and what Ironic publishes to those who know the key.
func (s Site) webHandler(settings Settings, publishKey string) http.Handler {
	images := http.StripPrefix(imagesPath, ironicd.Files(s.ImagesDir(settings)))
	published := http.StripPrefix("/"+publishKey+"/", ironicd.PublishedFiles(s.Path(ironicFolder)))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, imagesPath) {
			images.ServeHTTP(w, r)
		} else {
			published.ServeHTTP(w, r)
		}
	})
}

// fingerprint changes with each file that a site reads only as it starts.
func (s Site) fingerprint() []byte {
	digest := sha256.New()
	for _, name := range ownFiles {
		content, _ := os.ReadFile(filepath.Join(s.Dir, name)) // A missing file is a change like any other.
		_, _ = io.WriteString(digest, name+string(content))
	}
	return fmt.Appendf(nil, "%x\n", digest.Sum(nil))
}
