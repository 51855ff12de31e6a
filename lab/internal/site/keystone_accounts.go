package site

import (
	"context"
	"fmt"
	"net/http"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/applicationcredentials"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/endpoints"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/projects"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/roles"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/services"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/users"
)

const (
	// Region is where the catalogue lists the site's Ironic, on the public interface.
	Region        = "lab"
	defaultDomain = "default"
)

// Endpoint is an entry of the catalogue.
type Endpoint struct{ Type, Region, Interface, URL string }

// AddEndpoint lists a service in the catalogue.
func (k *Keystone) AddEndpoint(ctx context.Context, e Endpoint) error {
	service, err := services.Create(ctx, k.admin, services.CreateOpts{Type: e.Type}).Extract()
	if err != nil {
		return err
	}
	return endpoints.Create(ctx, k.admin, endpoints.CreateOpts{
		Name: e.Type, ServiceID: service.ID, Region: e.Region, Availability: gophercloud.Availability(e.Interface), URL: e.URL,
	}).Err
}

// AddProject makes a project in the default domain, and returns its ID.
func (k *Keystone) AddProject(ctx context.Context, name string) (string, error) {
	project, err := projects.Create(ctx, k.admin, projects.CreateOpts{Name: name, DomainID: defaultDomain}).Extract()
	if err != nil {
		return "", err
	}
	return project.ID, nil
}

// User is an account in the default domain, with one role.
type User struct {
	Credentials
	ID string
	// ProjectID is empty for a role on the system.
	ProjectID string
}

// AddUser makes a user with a role in a project or, with no project, on the system.
func (k *Keystone) AddUser(ctx context.Context, login Credentials, role, projectID string) (User, error) {
	created, err := users.Create(ctx, k.admin, users.CreateOpts{Name: login.Username, Password: login.Password, DomainID: defaultDomain}).Extract()
	if err != nil {
		return User{}, err
	}
	user := User{Credentials: login, ID: created.ID, ProjectID: projectID}
	return user, k.grant(ctx, user, role)
}

func (k *Keystone) grant(ctx context.Context, user User, role string) error {
	page, err := roles.List(k.admin, roles.ListOpts{Name: role}).AllPages(ctx)
	if err != nil {
		return err
	}
	found, err := roles.ExtractRoles(page)
	if err != nil || len(found) != 1 {
		return fmt.Errorf("found %d roles named %q: %w", len(found), role, err)
	}
	scope := "system"
	if user.ProjectID != "" {
		scope = "projects/" + user.ProjectID
	}
	_, err = k.admin.Put(ctx, k.admin.ServiceURL(scope, "users", user.ID, "roles", found[0].ID), nil, nil, //nolint:bodyclose // gophercloud closes it
		&gophercloud.RequestOpts{OkCodes: []int{http.StatusNoContent}})
	return err
}

func (k *Keystone) logInAs(ctx context.Context, user User) (*gophercloud.ServiceClient, error) {
	return k.logIn(ctx, user.Username, user.Password, gophercloud.AuthScope{ProjectID: user.ProjectID, System: user.ProjectID == ""})
}

// Token logs a user in.
func (k *Keystone) Token(ctx context.Context, user User) (string, error) {
	client, err := k.logInAs(ctx, user)
	if err != nil {
		return "", err
	}
	return client.Token(), nil
}

// AddApplicationCredential makes one for a user of a project. Keystone has none for the system.
func (k *Keystone) AddApplicationCredential(ctx context.Context, user User, name string) (*applicationcredentials.ApplicationCredential, error) {
	client, err := k.logInAs(ctx, user)
	if err != nil {
		return nil, err
	}
	return applicationcredentials.Create(ctx, client, user.ID, applicationcredentials.CreateOpts{Name: name}).Extract()
}
