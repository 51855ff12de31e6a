package acceptance

import (
	"crypto/tls"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/faultproxy"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/site"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tlsproxy"
)

// TestKeystone has one site for all its parts, since that costs a Keystone as well as an Ironic.
func TestKeystone(t *testing.T) {
	w := private(t, site.Options{Keystone: true})
	for name, part := range map[string]func(*world){
		"Roles on the system":        rolesOnTheSystem,
		"Application credentials":    applicationCredentials,
		"Lessee with no policy file": lesseeWithNoPolicyFile,
		"Token that expires":         tokenThatExpires,
		"Refusals and the catalogue": refusalsAndTheCatalogue,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			part(w.sub(t))
		})
	}
}

// user has a role in a project or, with none, on the system.
func (w *world) user(role, projectID string) site.User {
	name := w.namespace + "-" + role + projectID
	user, err := w.Keystone.AddUser(w.t.Context(), site.Credentials{Username: name, Password: "hunter2 of " + name}, role, projectID)
	require.NoError(w.t, err)
	return user
}

func (w *world) token(user site.User) string {
	token, err := w.Keystone.Token(w.t.Context(), user)
	require.NoError(w.t, err)
	return token
}

// as lets the test itself call an Ironic that wants a token.
func (w *world) as(user site.User) *world {
	token, ironic := w.token(user), forwardTo(w.t, w.Endpoint)
	endpoint := serve(w.t, http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		request.Header.Set("X-Auth-Token", token)
		ironic.ServeHTTP(reply, request)
	}))
	return &world{Site: &site.Site{Endpoint: endpoint}, t: w.t, namespace: w.namespace}
}

// openrc is the variables of such a file. Of two with the same name, the later one counts.
func (w *world) openrc(user site.User, more ...string) []string {
	scope := "OS_SYSTEM_SCOPE=all"
	if user.ProjectID != "" {
		scope = "OS_PROJECT_ID=" + user.ProjectID
	}
	return append([]string{
		"OS_AUTH_URL=" + w.Keystone.URL, "OS_USERNAME=" + user.Username, "OS_PASSWORD=" + user.Password,
		"OS_USER_DOMAIN_NAME=Default", "OS_PROJECT_DOMAIN_ID=default", "OS_REGION_NAME=" + site.Region, scope,
	}, more...)
}

func rolesOnTheSystem(w *world) {
	t, admin, member := w.t, w.user("admin", ""), w.user("member", "")
	operator := w.workspace().connecting([]string{"TF_LOG=trace"}, `cloud = "lab"`)
	operator.writeFile("clouds.yaml", fmt.Sprintf(`clouds:
  lab:
    region_name: %s
    auth: {auth_url: %q, username: %s, user_domain_name: Default, system_scope: all}`,
		site.Region, strings.TrimSuffix(w.Keystone.URL, "v3"), admin.Username))
	operator.writeFile("secure.yaml", fmt.Sprintf("clouds: {lab: {auth: {password: %q}}}", admin.Password))
	log := operator.apply(fakeHost("a"), policy("p", `host_claim_namespaces = { names = ["guest"] }`))
	assert.NotRegexp(t, "hunter2|gAAAAA", log+operator.readFile("terraform.tfstate"), "every token starts with gAAAAA")
	assert.Contains(t, log, "host "+w.id("a")+": register")

	tenant := w.workspaceWith("terraform").connecting(w.openrc(member), `namespace = "guest"`)
	tenant.apply(w.claim(w.namespace))
	assert.Equal(t, "active", w.as(admin).node("a").field("provision_state"))
	tenant.connecting(w.openrc(w.user("reader", "")), `namespace = "guest"`).planIsEmpty()
	assert.Contains(t, tenant.destroyFails(), "Ironic does not allow this (403)")
	tenant.connecting(w.openrc(member), `namespace = "guest"`).configure().destroy()

	assert.Regexp(t, `\(403\): .*baremetal:node:create\. By default an operator needs the role admin`, tenant.applyFails(fakeHost("b")))
	operator.env = nil
	operator.destroy()
	assert.False(t, w.as(admin).node("a").exists())
}

func applicationCredentials(w *world) {
	t, admin := w.t, w.user("admin", "")
	project, err := w.Keystone.AddProject(t.Context(), w.namespace)
	require.NoError(t, err)
	manager := w.user("manager", project)
	credential, err := w.Keystone.AddApplicationCredential(t.Context(), manager, "pipeline")
	require.NoError(t, err)
	w.workspace().connecting(w.openrc(admin)).apply(fakeHost("a"), fakeHost("b"))

	tenant := w.workspace().connecting([]string{"OS_CLOUD=lab", "OS_REGION_NAME=" + site.Region})
	tenant.writeFile("clouds.yaml", fmt.Sprintf(`clouds:
  lab:
    auth_type: v3applicationcredential
    auth: {auth_url: %q, application_credential_id: %q, application_credential_secret: %q}`, w.Keystone.URL, credential.ID, credential.Secret))
	assert.Contains(t, tenant.planFails(listsHosts), "only the nodes that it owns or leases, and there are none")

	a, b := w.as(admin).node("a"), w.as(admin).node("b")
	a.set("/owner", project)
	assert.Contains(t, tenant.applyFails(fakeHost("c")), "its policy keeps baremetal:driver:get for the system")
	tenant.apply(w.claim("web"))
	assert.Equal(t, "active", a.field("provision_state"))

	// Ironic now answers 404 for the claim's node, which must not send the claim to the other one.
	b.set("/owner", project)
	a.set("/owner", "another")
	assert.Contains(t, tenant.destroyFails(), "it is either lost or not this project's")
	a.set("/owner", project)

	tenant.connecting(w.openrc(manager, "OS_PASSWORD=", "OS_APPLICATION_CREDENTIAL_NAME=pipeline", "OS_APPLICATION_CREDENTIAL_SECRET="+credential.Secret))
	tenant.destroy()
	assert.Equal(t, "available", a.field("provision_state"))
}

func tokenThatExpires(w *world) {
	var logins atomic.Int64
	root := func(authURL string) string { return strings.TrimSuffix(authURL, "/v3") }
	usual, brief := forwardTo(w.t, root(w.Keystone.URL)), forwardTo(w.t, root(w.Keystone.BriefURL))
	authURL := serve(w.t, http.HandlerFunc(func(reply http.ResponseWriter, request *http.Request) {
		switch logins.Add(1) {
		case 2: // the apply's first, after the plan's
			brief.ServeHTTP(reply, request)
		case 3:
			reply.WriteHeader(http.StatusBadGateway)
		default:
			usual.ServeHTTP(reply, request)
		}
	}))
	s := w.workspace(`cloud = "envvars"`)
	s.env = w.openrc(w.user("admin", ""), "OS_AUTH_URL="+authURL)
	s.plan(fakeHost("a"), w.claim("web", after("a")))
	require.EqualValues(w.t, 1, logins.Load())

	outliveToken := sync.OnceFunc(func() { time.Sleep(site.BriefTokenLife + time.Second) })
	s.proxy.SetRule(func(request faultproxy.Request) faultproxy.Action {
		if strings.HasSuffix(request.Path, "/states/provision") {
			outliveToken()
		}
		return faultproxy.Pass()
	})
	s.expect(0, "apply", "saved.plan")
	assert.True(w.t, slices.ContainsFunc(s.proxy.Requests(), func(r faultproxy.Request) bool { return r.Status == http.StatusUnauthorized }))
	assert.EqualValues(w.t, 4, logins.Load())
	assert.Equal(w.t, []string{"manage", "provide", "active", "power on"}, s.verbs())
}

func refusalsAndTheCatalogue(w *world) {
	t, reader, s := w.t, w.user("reader", ""), w.workspace()
	s.env = w.openrc(reader)
	assert.Regexp(t, `Ironic did not accept the credentials \(401\).* This Ironic wants a Keystone token`, s.planFails(listsHosts))

	keystone := faultproxy.Start(strings.TrimSuffix(w.Keystone.URL, "/v3"))
	defer keystone.Close()
	s.connecting(w.openrc(reader, "OS_AUTH_URL="+keystone.URL, "OS_PASSWORD=hunter2 is wrong"))
	output := s.planFails(`data "baremetal_hosts" "all" { count = 5 }`)
	assert.Contains(t, output, "Keystone at "+keystone.URL+" did not accept the credentials (401)")
	assert.NotContains(t, output, "hunter2")
	assert.Len(t, keystone.Requests(), 1, "more tries could lock the account")
	assert.Contains(t, s.connecting(w.openrc(reader, "OS_AUTH_URL="+w.ImageURL)).planFails(listsHosts), "is not Keystone")

	require.NoError(t, w.Keystone.AddEndpoint(t.Context(), site.Endpoint{Type: "baremetal", Region: "far", Interface: "public", URL: s.proxy.URL + "/v1"}))
	assert.Contains(t, s.connecting(w.openrc(reader, "OS_REGION_NAME=")).planFails(),
		`has 2 baremetal endpoints for interface public, and one is needed. It lists: public in region "far", public in region "lab"`)
	assert.Contains(t, s.connecting(w.openrc(reader, "OS_INTERFACE=internalURL")).planFails(), `has 0 baremetal endpoints for interface internal in region "lab"`)
	s.proxy.Reset()
	authority := tlsproxy.NewAuthority(t)
	s.writeFile("ca.pem", authority.Certificate)
	s.connecting([]string{
		"OS_AUTH_URL=" + authority.Serve(keystone.URL, tls.NoClientCert), "OS_CACERT=ca.pem", "OS_TOKEN=" + w.token(reader), "OS_REGION_NAME=far",
	}).planIsEmpty()
	assert.NotEmpty(t, s.proxy.Requests())
}
