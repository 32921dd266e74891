package transport

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/howdah/howdah/core/env"
)

const (
	lifetime    = 20 * 365 * 24 * time.Hour
	jobLifetime = 30 * 24 * time.Hour
	// backdating lets a host whose clock is behind accept a new certificate.
	backdating = 24 * time.Hour
)

// Identity is a private key and the certificates from it up to a cluster's authority. The
// authority signs for nodes and users; a master signs for jobs, and for nothing else.
type Identity struct {
	key   ed25519.PrivateKey
	chain []*x509.Certificate // its own first, the authority's last
}

// NewAuthority makes the root of trust for a new cluster.
func NewAuthority(now time.Time) (*Identity, error) {
	return (&Identity{}).sign(&x509.Certificate{
		Subject: pkix.Name{CommonName: "Howdah cluster authority"},
		IsCA:    true, MaxPathLen: 1, NotAfter: now.Add(lifetime),
	}, now)
}

// Issue makes an identity for a principal. Peers accept it only if this identity had the right to.
func (id *Identity) Issue(p env.Principal, now time.Time) (*Identity, error) {
	template := &x509.Certificate{
		Subject:  pkix.Name{CommonName: p.Name, OrganizationalUnit: []string{p.Kind.String()}},
		NotAfter: now.Add(lifetime), IsCA: p.Kind&env.Master != 0, MaxPathLenZero: p.Kind&env.Master != 0,
	}
	if p.User != "" {
		template.Subject.Organization = []string{p.User}
	}
	if p.Kind&(env.Master|env.Worker) != 0 {
		template.DNSNames = []string{p.Name}
	}
	if p.Kind == env.Job {
		template.NotAfter = now.Add(jobLifetime)
	}
	return id.sign(template, now)
}

// sign completes a certificate and signs it, with its own key if id is empty.
func (id *Identity) sign(template *x509.Certificate, now time.Time) (*Identity, error) {
	public, key, err := ed25519.GenerateKey(rand.Reader)
	if err != nil {
		return nil, err
	}
	template.NotBefore, template.BasicConstraintsValid, template.KeyUsage = now.Add(-backdating), true, x509.KeyUsageDigitalSignature
	if template.IsCA {
		template.KeyUsage |= x509.KeyUsageCertSign
	}
	parent, signer := template, key
	if id.key != nil {
		parent, signer = id.chain[0], id.key
	}
	der, err := x509.CreateCertificate(rand.Reader, template, parent, public, signer)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	return &Identity{key, append([]*x509.Certificate{certificate}, id.chain...)}, err
}

// Principal returns whom the identity claims to be.
func (id *Identity) Principal() env.Principal { return claimed(id.chain[0]) }

func claimed(certificate *x509.Certificate) env.Principal {
	subject := certificate.Subject
	p := env.Principal{Name: subject.CommonName, User: strings.Join(subject.Organization, "")}
	names := strings.Split(strings.Join(subject.OrganizationalUnit, "+"), "+")
	for kind := env.Master; kind&env.Anyone != 0; kind <<= 1 {
		if slices.Contains(names, kind.String()) {
			p.Kind |= kind
		}
	}
	return p
}

// verified returns the principal of a connection whose certificates TLS has checked.
func verified(state tls.ConnectionState) (env.Principal, error) {
	if len(state.VerifiedChains) == 0 {
		return env.Principal{}, errors.New("the peer showed no certificate")
	}
	chain := state.VerifiedChains[0]
	p := claimed(chain[0])
	if signedByMaster := len(chain) > 2; p.Kind == 0 || signedByMaster != (p.Kind == env.Job) {
		return env.Principal{}, fmt.Errorf("the certificate of %q was not signed by its proper issuer", p.Name)
	}
	return p, nil
}

func (id *Identity) tlsConfig() *tls.Config {
	roots := x509.NewCertPool()
	roots.AddCert(id.chain[len(id.chain)-1])
	own := tls.Certificate{PrivateKey: id.key, Leaf: id.chain[0]}
	for _, certificate := range id.chain[:max(len(id.chain)-1, 1)] {
		own.Certificate = append(own.Certificate, certificate.Raw)
	}
	return &tls.Config{
		Certificates: []tls.Certificate{own}, RootCAs: roots, ClientCAs: roots,
		ClientAuth: tls.RequireAndVerifyClientCert, MinVersion: tls.VersionTLS13,
		NextProtos: []string{"howdah/1"}, SessionTicketsDisabled: true,
		VerifyConnection: func(state tls.ConnectionState) error {
			_, err := verified(state)
			return err
		},
	}
}

// PEM encodes the identity, private key included.
func (id *Identity) PEM() ([]byte, error) {
	key, err := x509.MarshalPKCS8PrivateKey(id.key)
	text := pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})
	for _, certificate := range id.chain {
		text = append(text, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Raw})...)
	}
	return text, err
}

// ParseIdentity decodes what PEM encoded.
func ParseIdentity(text []byte) (*Identity, error) {
	pair, err := tls.X509KeyPair(text, text)
	if err != nil {
		return nil, err
	}
	key, ok := pair.PrivateKey.(ed25519.PrivateKey)
	if !ok {
		return nil, errors.New("the private key is not an Ed25519 key")
	}
	chain, err := x509.ParseCertificates(slices.Concat(pair.Certificate...))
	return &Identity{key, chain}, err
}
