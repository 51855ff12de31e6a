package site

import (
	"context"
	_ "embed" // for Neutron's web server
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync/atomic"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/extensions/provider"
	"github.com/gophercloud/gophercloud/v2/openstack/networking/v2/networks"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cache"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

//go:embed neutron_server.py
var neutronServer string

const (
	neutronFolder   = "neutron"
	neutronDatabase = "neutron.sqlite"
	// PhysicalNetwork is the one that all the site's networks are on.
	PhysicalNetwork = "physnet1"
)

// Neutron is a real Neutron API with the ML2 plug-in. It has no mechanism driver and no agent, so it programs no switch.
type Neutron struct {
	// URL is the endpoint, without /v2.0.
	URL string
	// NetworkID names a flat network that all projects share. It is Ironic's default for cleaning.
	NetworkID string

	admin *gophercloud.ServiceClient
	// ironic is the account with which Ironic calls Neutron.
	ironic User
	vlans  atomic.Int64
}

// startNeutron does nothing unless the options ask for it.
func (s *Site) startNeutron(ctx context.Context) error {
	if !s.options.Neutron {
		return nil
	}
	template, err := cache.Ensure(ctx, filepath.Base(s.sandbox.Root.Dir)+"-neutron", func(staging string) error {
		return createNeutronDatabase(ctx, rootfs.Sandbox{Root: s.sandbox.Root, Dir: staging})
	})
	if err != nil {
		return err
	}
	sandbox := rootfs.Sandbox{Root: s.sandbox.Root, Dir: filepath.Join(s.Dir, neutronFolder)}
	if err := errors.Join(os.RemoveAll(sandbox.Dir), os.CopyFS(sandbox.Dir, os.DirFS(template)), s.writeNeutronConfig(sandbox.Dir)); err != nil {
		return err
	}
	port, err := reservePort(ctx, "tcp")
	if err != nil {
		return err
	}
	s.onClose(port.release)
	process, err := sandbox.Start(s.log, "env", "EVENTLET_NO_GREENDNS=yes", "python3", "-W", "ignore", "-c", neutronServer, strconv.Itoa(port.number))
	if err != nil {
		return err
	}
	s.onClose(process.Kill)

	s.Neutron = &Neutron{URL: "http://" + port.address()}
	if s.Neutron.ironic, err = s.Keystone.addServiceUser(ctx, "ironic"); err != nil {
		return err
	}
	admin, err := s.Keystone.logInAs(ctx, s.Neutron.ironic)
	if err != nil {
		return err
	}
	client := &gophercloud.ServiceClient{ProviderClient: admin.ProviderClient, Endpoint: s.Neutron.URL + "/v2.0/"}
	s.Neutron.admin = client
	var lastErr error
	err = ironicd.WaitUntil(ctx, process, func(ctx context.Context) bool {
		_, lastErr = networks.List(client, nil).AllPages(ctx)
		return lastErr == nil
	})
	if err != nil {
		return fmt.Errorf("waiting for Neutron: %w\n%s", errors.Join(err, lastErr), ironicd.EndOfFile(s.LogPath()))
	}
	s.Neutron.NetworkID, err = s.Neutron.addNetwork(ctx, networks.CreateOpts{Shared: new(true)}, provider.Segment{NetworkType: "flat"})
	return errors.Join(err, s.Keystone.AddEndpoint(ctx, Endpoint{Type: "network", Region: Region, Interface: "public", URL: s.Neutron.URL}))
}

// addServiceUser makes an account whose token Neutron accepts beside that of a tenant.
func (k *Keystone) addServiceUser(ctx context.Context, name string) (User, error) {
	project, err := k.AddProject(ctx, "service")
	if err != nil {
		return User{}, err
	}
	user, err := k.AddUser(ctx, Credentials{Username: name, Password: name + "-password"}, "admin", project)
	if err != nil {
		return User{}, err
	}
	return user, k.grant(ctx, user, "service")
}

// createNeutronDatabase makes the tables from Neutron's models, because its migrations do not run on SQLite.
func createNeutronDatabase(ctx context.Context, sandbox rootfs.Sandbox) error {
	const createTables = `import sys, sqlalchemy
from neutron.db.migration.models import head
head.get_metadata().create_all(sqlalchemy.create_engine("sqlite:///" + sys.argv[1]))`
	if err := os.Mkdir(sandbox.Dir, 0o755); err != nil {
		return err
	}
	return sandbox.Run(ctx, "python3", "-W", "ignore", "-c", createTables, neutronDatabase)
}

func (s *Site) writeNeutronConfig(dir string) error {
	const pipelineFile = "api-paste.ini"
	config := Config{
		"DEFAULT": {
			"core_plugin": "ml2", "api_paste_config": ironicd.InSandbox(pipelineFile), "state_path": ironicd.InSandbox("state"), "use_stderr": "true",
			// There is no Nova, no agent, and no message bus to reach either by.
			"transport_url": "fake://", "rpc_workers": "0", "dhcp_agent_notification": "false", "network_auto_schedule": "false",
			"notify_nova_on_port_status_changes": "false", "notify_nova_on_port_data_changes": "false",
		},
		"database":           {"connection": "sqlite:///" + ironicd.InSandbox(neutronDatabase), "sqlite_synchronous": "false"},
		"oslo_concurrency":   {"lock_path": ironicd.InSandbox("locks")},
		"ml2":                {"type_drivers": "flat,vlan", "tenant_network_types": ""},
		"ml2_type_vlan":      {"network_vlan_ranges": PhysicalNetwork},
		"keystone_authtoken": s.keystoneClient()["keystone_authtoken"],
	}
	pipeline := Config{
		"composite:neutron": {"use": "egg:Paste#urlmap", "/": "versions", "/v2.0": "v2"},
		"pipeline:v2":       {"pipeline": "token context extensions api"},
		"filter:token":      {"paste.filter_factory": "keystonemiddleware.auth_token:filter_factory"},
		"filter:context":    {"paste.filter_factory": "neutron.auth:NeutronKeystoneContext.factory"},
		"filter:extensions": {"paste.filter_factory": "neutron.api.extensions:plugin_aware_extension_middleware_factory"},
		"app:versions":      {"paste.app_factory": "neutron.pecan_wsgi.app:versions_factory"},
		"app:api":           {"paste.app_factory": "neutron.api.v2.router:APIRouter.factory"},
	}
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "neutron.conf"), config.Render(), 0o644),
		os.WriteFile(filepath.Join(dir, pipelineFile), pipeline.Render(), 0o644),
	)
}

// neutronClient is the part of ironic.conf that makes flat the default network interface, as it is in a stock Ironic.
func (s *Site) neutronClient() Config {
	if s.Neutron == nil {
		return nil
	}
	return Config{
		"DEFAULT": {"enabled_network_interfaces": "flat,noop", "default_network_interface": "flat"},
		"neutron": {
			"auth_type": "password", "auth_url": s.Keystone.URL, "cleaning_network": s.Neutron.NetworkID,
			"user_id": s.Neutron.ironic.ID, "password": s.Neutron.ironic.Password, "project_id": s.Neutron.ironic.ProjectID,
		},
	}
}
