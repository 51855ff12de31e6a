package acceptance

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
)

func TestOpenStack(t *testing.T) { checkOpenStack(t, site.IronicNewest) }

func TestOpenStackOn29_Long(t *testing.T) { checkOpenStack(t, site.Ironic29) }

// checkOpenStack has one site for all its parts, since that costs a Keystone and a Neutron too.
func checkOpenStack(t *testing.T, release site.Release) {
	w := private(t, site.Options{Release: release, Keystone: true, Neutron: true, PolicyFile: examplesFolder + "/openstack/policy.yaml"})
	parts := map[string]func(*world, site.Release){"Two tenants": twoTenants, "Life of a lease": lifeOfALease}
	if release == site.IronicNewest {
		parts["Neutron ports"] = neutronPorts
	}
	for name, part := range parts {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			part(w.sub(t), release)
		})
	}
}

// project is a Keystone project with one member.
type project struct {
	id     string
	member site.User
	// env has the member's application credential.
	env []string
	// network is its own, on a site with Neutron.
	network string
}

func (w *world) project(name string) project {
	id, err := w.Keystone.AddProject(w.t.Context(), w.namespace+"-"+name)
	require.NoError(w.t, err)
	member := w.user("member", id)
	credential, err := w.Keystone.AddApplicationCredential(w.t.Context(), member, "pipeline")
	require.NoError(w.t, err)
	p := project{id: id, member: member, env: []string{
		"OS_AUTH_TYPE=v3applicationcredential", "OS_AUTH_URL=" + w.Keystone.URL, "OS_REGION_NAME=" + site.Region,
		"OS_APPLICATION_CREDENTIAL_ID=" + credential.ID, "OS_APPLICATION_CREDENTIAL_SECRET=" + credential.Secret,
	}}
	if w.Neutron != nil {
		p.network, err = w.Neutron.AddNetwork(w.t.Context(), id)
		require.NoError(w.t, err)
	}
	return p
}

// through is a workspace that logs in to Keystone, and reaches Ironic through its proxy.
func (w *world) through(program string, env []string, providerLines ...string) *workspace {
	s := w.workspaceWith(program, append(providerLines, `cloud = "envvars"`)...)
	s.env = env
	return s
}

func lentTo(p project) string { return fmt.Sprintf("lessee = %q", p.id) }

func cleanedOn(network string) string {
	return fmt.Sprintf("ironic = { driver_info = { cleaning_network = %q } }", network)
}

func vifs(id string) string { return fmt.Sprintf("vifs = [%q]", id) }

func (w *world) addNeutronPort(p project) string {
	id, err := w.Neutron.AddPort(w.t.Context(), p.network, p.id)
	require.NoError(w.t, err)
	return id
}

func (w *world) neutronPort(id string) site.NeutronPort {
	port, err := w.Neutron.Port(w.t.Context(), id)
	require.NoError(w.t, err)
	return port
}

func (n node) vifs() []string {
	reply, ids := n.call("GET", n.path()+"/vifs", nil), []string{}
	for i := range reply.count("vifs") {
		ids = append(ids, reply.text("vifs."+strconv.Itoa(i)+".id"))
	}
	return ids
}
