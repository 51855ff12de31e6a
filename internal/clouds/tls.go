package clouds

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// TLS serves Ironic and Keystone alike. Certificates and the key are PEM text, or the path of a file that holds it.
type TLS struct {
	CACert, ClientCert, ClientKey string
	Insecure                      bool
}

// Load reads the files and checks what they hold.
func (t TLS) Load() (*tls.Config, error) {
	config := &tls.Config{InsecureSkipVerify: t.Insecure}
	if t.CACert != "" {
		authorities, err := readPEM("CA certificate", t.CACert)
		if err != nil {
			return nil, err
		}
		if config.RootCAs = x509.NewCertPool(); !config.RootCAs.AppendCertsFromPEM(authorities) {
			return nil, errors.New("the CA certificate holds no certificate in PEM form, which starts with -----BEGIN CERTIFICATE-----")
		}
	}
	if t.ClientCert == "" && t.ClientKey == "" {
		return config, nil
	} else if t.ClientCert == "" {
		return nil, errors.New("there is a client key, but no client certificate")
	}
	certificate, err := readPEM("client certificate", t.ClientCert)
	if err != nil {
		return nil, err
	}
	key := certificate // one file may hold both
	if t.ClientKey != "" {
		if key, err = readPEM("client key", t.ClientKey); err != nil {
			return nil, err
		}
	}
	switch {
	case !strings.Contains(string(key), "PRIVATE KEY-----"):
		return nil, errors.New("the client certificate needs a client key in PEM form")
	case strings.Contains(string(key), "ENCRYPTED PRIVATE KEY"), strings.Contains(string(key), "4,ENCRYPTED"):
		return nil, errors.New("the client key has a passphrase, which the provider cannot ask for; give it a decrypted key")
	}
	pair, err := tls.X509KeyPair(certificate, key)
	if err != nil {
		return nil, fmt.Errorf("the client certificate and key cannot be used: %s", strings.TrimPrefix(err.Error(), "tls: "))
	}
	config.Certificates = []tls.Certificate{pair}
	return config, nil
}

// readPEM quotes nothing of its source, since what it takes for a path may be a key in another form.
func readPEM(what, source string) ([]byte, error) {
	if !strings.Contains(source, "-----BEGIN") {
		path := source
		if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
			path = filepath.Join(home, path[2:])
		}
		content, err := os.ReadFile(path)
		if failure := new(fs.PathError); errors.As(err, &failure) {
			return nil, fmt.Errorf("the %s is neither PEM text nor a file that can be read: %w", what, failure.Err)
		}
		source = string(content)
	}
	// Go's decoder skips a block that is indented, as in a heredoc, or that follows a byte order mark.
	var text []byte
	for line := range strings.Lines(strings.TrimPrefix(source, "\ufeff")) {
		text = append(text, strings.TrimSpace(line)+"\n"...)
	}
	return text, nil
}
