package starter

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net/http"
	"os"
	"strings"
	"time"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/certs"
)

// Username is the one user of the site's Ironic.
const Username = "admin"

// publishKeyLength gives 80 bits, and leaves a URL short enough for a BMC.
const publishKeyLength = 16

type secrets struct {
	password  string
	authority certs.Pair
	// publishKey starts the path of all that Ironic publishes. A boot ISO holds its agent's token, and a config drive a
	// claim's user data, so only those whom Ironic has told the URL may find them.
	publishKey string
}

// createSecrets generates each secret that the site lacks, so deleting a file replaces that secret.
func (s Site) createSecrets() error {
	for name, text := range map[string]string{PasswordFile: rand.Text(), publishKeyFile: rand.Text()[:publishKeyLength]} {
		if !exists(s.Path(name)) {
			if err := writePrivate(s.Path(name), []byte(text+"\n")); err != nil {
				return err
			}
		}
	}
	if exists(s.Path(AuthorityFile)) && exists(s.Path(authorityKeyFile)) {
		return nil
	}
	authority, err := certs.NewAuthority("baremetal site")
	if err != nil {
		return err
	}
	return errors.Join(writePrivate(s.Path(authorityKeyFile), []byte(authority.Key)), writePrivate(s.Path(AuthorityFile), []byte(authority.Certificate)))
}

func (s Site) secrets() (secrets, error) {
	var found secrets
	for name, field := range map[string]*string{
		PasswordFile: &found.password, publishKeyFile: &found.publishKey,
		AuthorityFile: &found.authority.Certificate, authorityKeyFile: &found.authority.Key,
	} {
		content, err := os.ReadFile(s.Path(name))
		if err != nil {
			return found, err
		}
		if *field = strings.TrimRight(string(content), "\n"); *field == "" {
			return found, fmt.Errorf("%s is empty: delete it, and the site generates a new one", s.Path(name))
		}
	}
	if _, err := found.authority.Load(); err != nil {
		return found, fmt.Errorf("%s or its key is damaged: %w", s.Path(AuthorityFile), err)
	}
	return found, nil
}

// client trusts only the site's own authority, and uses no proxy.
func (s secrets) client() *http.Client {
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM([]byte(s.authority.Certificate))
	return &http.Client{Timeout: time.Minute, Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, DisableKeepAlives: true}}
}

// Variables returns the entries of an environment in which the provider connects to the site.
func (s Site) Variables(settings Settings) ([]string, error) {
	secret, err := s.secrets()
	return []string{
		"IRONIC_ENDPOINT=" + settings.Endpoint(), "IRONIC_USERNAME=" + Username, "IRONIC_PASSWORD=" + secret.password,
		"IRONIC_CA_CERT=" + s.Path(AuthorityFile),
	}, err
}
