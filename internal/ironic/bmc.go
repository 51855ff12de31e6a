package ironic

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/netip"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/node"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// BMC is what an address implies about a node.
type BMC struct {
	Driver string
	// Interfaces are needed. Preferred ones are used where Ironic has them enabled.
	Interfaces spec.Settings
	Preferred  spec.Settings
	DriverInfo spec.Settings
	// Protocol is "ipmi" or "redfish", which is also how the keys of its driver_info start.
	Protocol   string
	NeedsMAC   bool
	BootsISO   bool
	SecureBoot bool
}

// scheme is one kind of address.
type scheme struct {
	name, driver, boot string
}

// schemes are Metal3's. Where two mean the same, Address writes the first.
var schemes = []scheme{
	{"ipmi", "ipmi", "ipxe"},
	{"libvirt", "ipmi", "ipxe"},
	{"redfish", "redfish", "ipxe"},
	{"redfish-virtualmedia", "redfish", "redfish-virtual-media"},
	{"redfish-uefihttp", "redfish", "redfish-https"},
	{"ilo5-redfish", "redfish", "ipxe"},
	{"ilo5-virtualmedia", "redfish", "redfish-virtual-media"},
	{"idrac-redfish", "idrac", "ipxe"},
	{"idrac-virtualmedia", "idrac", "idrac-redfish-virtual-media"},
}

const (
	ipmiPort      = "623"
	ipmiPrivilege = "ADMINISTRATOR"
)

var (
	hostName = regexp.MustCompile(`^[A-Za-z0-9_]([A-Za-z0-9_.-]{0,252})$`)
	// numericName would be an IPv4 address, if it were one.
	numericName    = regexp.MustCompile(`^[0-9.]+$`)
	parsePrivilege = spec.OneOf("ADMINISTRATOR", "OPERATOR", "USER", "CALLBACK")
)

// ParseBMC reads an address. Its errors never quote more than the scheme or host, since people put passwords in URLs.
func ParseBMC(address string) (BMC, error) {
	u, err := parseAddress(strings.TrimSpace(address))
	if err != nil {
		return BMC{}, err
	}
	name, transport, hasTransport := strings.Cut(u.Scheme, "+")
	i := slices.IndexFunc(schemes, func(s scheme) bool { return s.name == name })
	if name == "http" || name == "https" {
		return BMC{}, fmt.Errorf("%q is not a BMC scheme; for Redfish, write redfish-virtualmedia+%[1]s://, or redfish+%[1]s:// to boot from the network", name)
	} else if i < 0 {
		names := make([]string, len(schemes))
		for i, s := range schemes {
			names[i] = s.name
		}
		return BMC{}, fmt.Errorf("%q is not a BMC scheme; use one of %s", u.Scheme, strings.Join(names, ", "))
	}
	if err := checkHost(u); err != nil {
		return BMC{}, err
	}
	switch s := schemes[i]; {
	case s.driver == "ipmi" && hasTransport:
		return BMC{}, errors.New("IPMI takes no +http or +https")
	case s.driver == "ipmi":
		return ipmiBMC(s, u)
	case hasTransport && transport != "http" && transport != "https":
		return BMC{}, fmt.Errorf("the transport after + must be http or https, not %q", transport)
	default:
		return redfishBMC(s, cmp.Or(transport, "https"), u)
	}
}

// parseAddress gives the short forms, which all mean IPMI, their scheme.
func parseAddress(address string) (*url.URL, error) {
	switch ip, err := netip.ParseAddr(address); {
	case address == "":
		return nil, errors.New("the address is empty")
	case strings.Contains(address, "@"):
		return nil, errors.New("the address must not hold credentials; use username and password_wo")
	case err == nil && ip.Is6():
		address = "ipmi://[" + address + "]"
	case strings.Contains(address, "://"):
	case strings.Contains(address, "/"):
		return nil, errors.New("an address with a path needs a scheme and two slashes, as in redfish://192.0.2.1/redfish/v1/Systems/1")
	case strings.HasPrefix(strings.ToLower(address), "ipmi:"):
		address = "ipmi://" + address[len("ipmi:"):]
	default:
		address = "ipmi://" + address
	}
	u, err := url.Parse(address)
	if err != nil {
		return nil, errors.New("the address is not a valid URL; check the port, and put an IPv6 address in [brackets]")
	}
	return u, nil
}

func checkHost(u *url.URL) error {
	host, bracketed := u.Hostname(), strings.HasPrefix(u.Host, "[")
	_, notIP := netip.ParseAddr(host)
	switch port, err := strconv.ParseUint(cmp.Or(u.Port(), "1"), 10, 16); {
	case host == "":
		return errors.New("the address has no host")
	case !bracketed && strings.Contains(host, ":"):
		return errors.New("put an IPv6 address in [brackets]")
	case notIP != nil && (!hostName.MatchString(host) || numericName.MatchString(host)):
		return fmt.Errorf("%.80q is neither a host name nor an IP address", host)
	case err != nil || port == 0:
		return fmt.Errorf("%.20q is not a port between 1 and 65535", u.Port())
	case u.Fragment != "":
		return errors.New("the address takes no #fragment")
	}
	return nil
}

func ipmiBMC(s scheme, u *url.URL) (BMC, error) {
	if strings.Trim(u.Path, "/") != "" {
		return BMC{}, errors.New("an IPMI address has no path; for Redfish, start with redfish://")
	}
	privilege := ipmiPrivilege
	for key, values := range u.Query() {
		if !strings.EqualFold(key, "privilegelevel") {
			return BMC{}, errors.New("the only parameter of an IPMI address is privilegelevel")
		}
		var err error
		if privilege, err = parsePrivilege(values[0]); err != nil {
			return BMC{}, fmt.Errorf("privilegelevel: %w", err)
		}
	}
	return BMC{
		Driver: s.driver, Protocol: "ipmi", NeedsMAC: s.name == "libvirt",
		Interfaces: spec.Settings{"boot": s.boot},
		Preferred:  spec.Settings{"raid": "no-raid"},
		DriverInfo: spec.Settings{"ipmi_address": u.Hostname(), "ipmi_port": cmp.Or(u.Port(), ipmiPort), "ipmi_priv_level": privilege},
	}, nil
}

func redfishBMC(s scheme, transport string, u *url.URL) (BMC, error) {
	if strings.HasSuffix(u.Host, ":") {
		return BMC{}, errors.New("the port after the colon is missing")
	}
	if u.RawQuery != "" {
		return BMC{}, errors.New("a Redfish address takes no ?parameters")
	}
	bmc := BMC{
		Driver: s.driver, Protocol: "redfish", SecureBoot: true, BootsISO: s.boot != "ipxe",
		Interfaces: spec.Settings{"boot": s.boot},
		Preferred:  spec.Settings{"raid": "redfish", "firmware": "redfish"},
		DriverInfo: spec.Settings{"redfish_address": transport + "://" + u.Host},
	}
	if path := strings.Trim(u.Path, "/"); path != "" && path != "redfish/v1" || s.boot == "redfish-https" {
		bmc.DriverInfo["redfish_system_id"] = u.Path
	}
	if s.driver == "idrac" {
		const idrac = "idrac-redfish"
		maps.Copy(bmc.Interfaces, spec.Settings{"power": idrac, "management": idrac})
		maps.Copy(bmc.Preferred, spec.Settings{"raid": idrac, "bios": idrac, "vendor": idrac})
	}
	return bmc, nil
}

// Address is the inverse of ParseBMC, or empty for a node that no address describes.
func Address(node *node.Node) string {
	i := slices.IndexFunc(schemes, func(s scheme) bool { return s.driver == node.Driver && s.boot == node.Interfaces["boot"] })
	if i < 0 {
		i = slices.IndexFunc(schemes, func(s scheme) bool { return s.driver == node.Driver })
	}
	info := node.DriverInfo
	switch {
	case i >= 0 && node.Driver == "ipmi" && info["ipmi_address"] != "":
		address := "ipmi://" + net.JoinHostPort(info["ipmi_address"], cmp.Or(info["ipmi_port"], ipmiPort))
		if level := info["ipmi_priv_level"]; level != "" && level != ipmiPrivilege {
			address += "?privilegelevel=" + url.QueryEscape(level)
		}
		return address
	case i >= 0 && node.Driver != "ipmi" && info["redfish_address"] != "":
		name := schemes[i].name
		transport, host, found := strings.Cut(info["redfish_address"], "://")
		if !found {
			host = transport
		} else if transport != "https" {
			name += "+" + transport
		}
		host, _, _ = strings.Cut(host, "/")
		return (&url.URL{Scheme: name, Host: host, Path: info["redfish_system_id"]}).String()
	}
	return ""
}

// SameMachine reports whether two addresses certainly lead to one machine.
func (b BMC) SameMachine(other BMC) bool {
	return !slices.ContainsFunc([]string{"redfish_address", "redfish_system_id", "ipmi_address", "ipmi_port"},
		func(key string) bool { return b.DriverInfo[key] != other.DriverInfo[key] })
}

// UsernameKey names the entry of driver_info that holds the user name.
func (b BMC) UsernameKey() string { return b.Protocol + "_username" }

// PasswordKey names the password's entry.
func (b BMC) PasswordKey() string { return b.Protocol + "_password" }

// VerifyKey names the entry that turns certificate checking off.
func (b BMC) VerifyKey() string { return b.Protocol + "_verify_ca" }
