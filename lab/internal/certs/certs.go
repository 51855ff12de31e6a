// Package certs is a small certificate authority, for the tests and the starter site.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"net"
	"time"
)

// Pair is a certificate and its key, as PEM text.
type Pair struct{ Certificate, Key string }

// NewAuthority makes an authority with a new key. Nothing trusts it by default.
func NewAuthority(name string) (Pair, error) {
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
		// A server checks certificates by its own clock, which may be years behind until a system has set it.
		NotBefore: time.Unix(0, 0), NotAfter: time.Now().AddDate(30, 0, 0),
	}
	return sign(template, nil)
}

// Issue has an authority sign a certificate that serves a client, and a server at the address. It lasts as long as the authority.
func Issue(authority Pair, address net.IP) (Pair, error) {
	signer, err := authority.Load()
	if err != nil {
		return Pair{}, err
	}
	return sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: address.String()}, IPAddresses: []net.IP{address},
		NotBefore: signer.Leaf.NotBefore, NotAfter: signer.Leaf.NotAfter,
	}, &signer)
}

// Load parses the pair, and checks that the key is the certificate's.
func (p Pair) Load() (tls.Certificate, error) {
	return tls.X509KeyPair([]byte(p.Certificate), []byte(p.Key))
}

// sign makes a key for the template. With no signer, that key signs its own certificate.
func sign(template *x509.Certificate, signer *tls.Certificate) (Pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return Pair{}, err
	}
	if signer == nil {
		signer = &tls.Certificate{Leaf: template, PrivateKey: key}
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, signer.Leaf, key.Public(), signer.PrivateKey)
	if err != nil {
		return Pair{}, err
	}
	keyBytes, err := x509.MarshalPKCS8PrivateKey(key)
	return Pair{
		Certificate: string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})),
		Key:         string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyBytes})),
	}, err
}
