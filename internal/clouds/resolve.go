package clouds

import (
	"cmp"
	"errors"
	"os"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/ironic"
)

// Given is what a provider block or a command line says of the connection. It wins over the environment. Empty text
// counts as not given, because a module's unused variable often holds it.
type Given struct {
	Endpoint, Username, Password, Cloud string
	CACert, ClientCert, ClientKey       string
	Insecure                            *bool
}

// Problem is a setting that cannot be used.
type Problem struct {
	// Setting is the name of the provider's attribute. It is empty for a certificate or key that cannot be loaded.
	Setting string
	Err     error
}

// Resolve says how to reach Ironic, from what is given, the IRONIC_* and OS_* variables and clouds.yaml. The result is
// usable only if there are no problems.
func (g Given) Resolve() (ironic.Config, []Problem) {
	site, problems := g.site()
	certificates, err := g.certificates(site.Certificates)
	if err != nil {
		problems = append(problems, Problem{"insecure", err})
	}
	if site.TLS, err = certificates.Load(); err != nil {
		problems = append(problems, Problem{Err: err})
	}
	return site.Config, problems
}

// site says where Ironic is and how to log in.
func (g Given) site() (site Cloud, problems []Problem) {
	endpoint, cloud := strings.TrimSpace(g.Endpoint), strings.TrimSpace(g.Cloud)
	if cloud == "" {
		endpoint = orEnvironment(g.Endpoint, "IRONIC_ENDPOINT")
		site.Username = orEnvironment(g.Username, "IRONIC_USERNAME")
		site.Password = strings.TrimRight(cmp.Or(g.Password, os.Getenv("IRONIC_PASSWORD")), "\r\n")
		if strings.TrimSpace(g.Username+g.Password) == "" {
			cloud = orEnvironment("", "IRONIC_CLOUD")
		}
	}
	// The OS_* variables are often in a shell for another purpose, so they count only when nothing else is said.
	if cloud == "" && endpoint == "" && site.Username == "" {
		if cloud = orEnvironment("", "OS_CLOUD"); cloud == "" && orEnvironment("", "OS_AUTH_URL") != "" {
			cloud = Environment
		}
	}
	var err error
	if cloud != "" {
		if site, err = Load(cloud); err != nil {
			return Cloud{}, []Problem{{"cloud", err}}
		}
	}

	if endpoint != "" {
		site.Endpoint, err = ironic.ParseEndpoint(endpoint)
	} else if site.Endpoint == "" && site.Keystone == nil {
		err = errors.New("set endpoint, or IRONIC_ENDPOINT, to Ironic's URL, such as http://ironic.example:6385. " +
			"For Keystone, set cloud or the OS_* variables instead")
	}
	if err != nil {
		problems = append(problems, Problem{"endpoint", err})
	}
	if (site.Username == "") != (site.Password == "") {
		problems = append(problems, Problem{"username", errors.New("username and password go together: set both or neither")})
	} else if strings.Contains(site.Username, ":") {
		problems = append(problems, Problem{"username", errors.New("HTTP basic authentication allows no colon in a user name")})
	}
	return site, problems
}

// certificates returns the cloud's TLS settings, overridden by what is given and by the IRONIC_* variables.
func (g Given) certificates(settings TLS) (TLS, error) {
	settings.CACert = cmp.Or(orEnvironment(g.CACert, "IRONIC_CA_CERT"), settings.CACert)
	if certificate := orEnvironment(g.ClientCert, "IRONIC_CLIENT_CERT"); certificate != "" {
		settings.ClientCert, settings.ClientKey = certificate, ""
	}
	settings.ClientKey = cmp.Or(orEnvironment(g.ClientKey, "IRONIC_CLIENT_KEY"), settings.ClientKey)

	if g.Insecure != nil {
		settings.Insecure = *g.Insecure
	} else if text := orEnvironment("", "IRONIC_INSECURE"); text != "" {
		var err error
		if settings.Insecure, err = ParseFlag(text); err != nil {
			return settings, errors.New("IRONIC_INSECURE " + err.Error())
		}
	}
	return settings, nil
}

func orEnvironment(given, variable string) string {
	return cmp.Or(strings.TrimSpace(given), strings.TrimSpace(os.Getenv(variable)))
}
