package site

import (
	"context"
	_ "embed" // for Keystone's web server
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

//go:embed keystone_server.py
var keystoneServer string

const (
	keystoneFolder     = "keystone"
	keystoneConfigFile = "keystone.conf"
	// The administrator has the role admin on the system and in a project of the same name.
	keystoneAdmin         = "admin"
	keystoneAdminPassword = "keystone-admin"
	// BriefTokenLife is how long a token from BriefURL lasts.
	BriefTokenLife = 3 * time.Second
)

// Keystone is a real Keystone, which a site's Ironic asks about every token.
type Keystone struct {
	// URL is the auth_url, with /v3.
	URL string
	// BriefURL is the same Keystone, issuing tokens that expire within seconds.
	BriefURL string

	admin *gophercloud.ServiceClient
}

// startKeystone does nothing unless the options ask for it.
func (s *Site) startKeystone(ctx context.Context) error {
	if !s.options.Keystone {
		return nil
	}
	if s.options.Release == Ironic21 || s.options.BasicAuth != nil {
		return errors.New("the lab has no Keystone for Ironic 21.4, or together with basic authentication")
	}
	template, err := cache.Ensure(ctx, filepath.Base(s.sandbox.Root.Dir)+"-keystone", func(staging string) error {
		return bootstrapKeystone(ctx, rootfs.Sandbox{Root: s.sandbox.Root, Dir: staging})
	})
	if err != nil {
		return err
	}
	sandbox := rootfs.Sandbox{Root: s.sandbox.Root, Dir: filepath.Join(s.Dir, keystoneFolder)}
	if err := errors.Join(os.RemoveAll(sandbox.Dir), os.CopyFS(sandbox.Dir, os.DirFS(template)), writeKeystoneConfig(sandbox)); err != nil {
		return err
	}
	port, err := reservePort(ctx, "tcp")
	if err != nil {
		return err
	}
	s.onClose(port.release)
	process, err := sandbox.Start(s.log, "python3", "-W", "ignore", "-c", keystoneServer, strconv.Itoa(port.number), fmt.Sprint(BriefTokenLife.Seconds()))
	if err != nil {
		return err
	}
	s.onClose(process.Kill)

	s.Keystone = &Keystone{URL: "http://" + port.address() + "/v3", BriefURL: "http://" + port.address() + "/brief/v3"}
	var lastErr error
	err = ironicd.WaitUntil(ctx, process, func(ctx context.Context) bool {
		s.Keystone.admin, lastErr = s.Keystone.logIn(ctx, keystoneAdmin, keystoneAdminPassword, gophercloud.AuthScope{System: true})
		return lastErr == nil
	})
	if err != nil {
		return fmt.Errorf("waiting for Keystone: %w\n%s", errors.Join(err, lastErr), ironicd.EndOfFile(s.LogPath()))
	}
	// Ironic finds Keystone itself in the catalogue.
	return errors.Join(
		s.Keystone.AddEndpoint(ctx, Endpoint{Type: "identity", Region: Region, Interface: "public", URL: s.Keystone.URL}),
		s.Keystone.AddEndpoint(ctx, Endpoint{Type: "baremetal", Region: Region, Interface: "public", URL: s.Endpoint}),
	)
}

func (k *Keystone) logIn(ctx context.Context, username, password string, scope gophercloud.AuthScope) (*gophercloud.ServiceClient, error) {
	client, err := openstack.AuthenticatedClient(ctx, gophercloud.AuthOptions{
		IdentityEndpoint: k.URL, Username: username, Password: password, DomainID: defaultDomain, Scope: &scope,
	})
	if err != nil {
		return nil, err
	}
	return openstack.NewIdentityV3(client, gophercloud.EndpointOpts{})
}

// bootstrapKeystone makes the database and the keys, which takes seconds.
func bootstrapKeystone(ctx context.Context, sandbox rootfs.Sandbox) error {
	if err := errors.Join(os.Mkdir(sandbox.Dir, 0o755), writeKeystoneConfig(sandbox)); err != nil {
		return err
	}
	const makeKey = `import os, cryptography.fernet as fernet
os.mkdir("keys")
open("keys/0", "wb").write(fernet.Fernet.generate_key())`
	manage := func(arguments ...string) error {
		return sandbox.Run(ctx, append([]string{"python3", "-W", "ignore", "-c", "from keystone.cmd.manage import main; main()",
			"--config-file", keystoneConfigFile}, arguments...)...)
	}
	// Keystone's own fernet_setup insists on changing the keys' owner, which a user namespace does not allow.
	if err := errors.Join(sandbox.Run(ctx, "python3", "-c", makeKey), manage("db_sync")); err != nil {
		return err
	}
	return manage("bootstrap", "--bootstrap-password", keystoneAdminPassword)
}

func writeKeystoneConfig(sandbox rootfs.Sandbox) error {
	keys := map[string]string{"key_repository": ironicd.InSandbox("keys")}
	config := Config{
		"DEFAULT":         {"use_stderr": "true"},
		"database":        {"connection": "sqlite:///" + ironicd.InSandbox("keystone.sqlite"), "sqlite_synchronous": "false"},
		"identity":        {"password_hash_rounds": "4"},
		"cache":           {"backend": "oslo_cache.dict"},
		"fernet_tokens":   keys,
		"fernet_receipts": keys,
		"credential":      keys,
	}
	return os.WriteFile(filepath.Join(sandbox.Dir, keystoneConfigFile), config.Render(), 0o644)
}

// keystoneClient is the part of ironic.conf that has Ironic check tokens.
func (s *Site) keystoneClient() Config {
	if s.Keystone == nil {
		return nil
	}
	return Config{
		"DEFAULT": {"auth_strategy": "keystone"},
		"keystone_authtoken": {
			"auth_type": "password", "auth_url": s.Keystone.URL, "www_authenticate_uri": s.Keystone.URL,
			"username": keystoneAdmin, "password": keystoneAdminPassword, "user_domain_id": defaultDomain,
			"project_name": keystoneAdmin, "project_domain_id": defaultDomain,
			"interface": "public", "service_token_roles_required": "true",
		},
	}
}
