package ironicd

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// Files and folders in Ironic's folder.
const (
	ConfigFile   = "ironic.conf"
	DatabaseFile = "ironic.sqlite"
	PasswordFile = "htpasswd"
	LogFile      = "ironic.log"
	HTTPFolder   = "http"
	StateFolder  = "state"
	// nodeImagesFolder holds the images that Ironic has downloaded on behalf of its nodes.
	nodeImagesFolder = StateFolder + "/images"
)

// InSandbox returns the path by which Ironic knows a file in its folder.
func InSandbox(name string) string {
	return rootfs.WorkDir + "/" + name
}

// Config holds settings of ironic.conf, by section and then by name.
type Config map[string]map[string]string

// Standalone is the settings of one process that needs no other OpenStack service, and keeps everything in its folder.
func Standalone() Config {
	state := func(name string) string { return InSandbox(StateFolder + "/" + name) }
	return Config{
		"DEFAULT": {
			"http_basic_auth_user_file":  InSandbox(PasswordFile),
			"host":                       "localhost",
			"rpc_transport":              "none",
			"enabled_network_interfaces": "noop",
			"default_network_interface":  "noop",
			"state_path":                 InSandbox(StateFolder),
			// Ironic hard-links from here into the HTTP root, so both need one mount.
			"tempdir": InSandbox(StateFolder),
		},
		"service_catalog":  {"auth_type": "none"},
		"database":         {"connection": "sqlite:///" + InSandbox(DatabaseFile)},
		"dhcp":             {"dhcp_provider": "none"},
		"oslo_concurrency": {"lock_path": state("locks")},
		"agent":            {"certificates_path": state("certificates"), "deploy_logs_local_path": state("agent-logs")},
		"redfish":          {"use_swift": "false"},
		"deploy":           {"http_root": InSandbox(HTTPFolder), "iso_master_path": state("master-isos")},
		"pxe": {
			"images_path":          InSandbox(nodeImagesFolder),
			"instance_master_path": state("master-images"),
			"tftp_root":            state("tftp"),
			"tftp_master_path":     state("master-tftp"),
		},
	}
}

// Merge lets a later layer override an earlier one.
func Merge(layers ...Config) Config {
	config := Config{}
	for _, layer := range layers {
		for section, settings := range layer {
			if config[section] == nil {
				config[section] = map[string]string{}
			}
			maps.Copy(config[section], settings)
		}
	}
	return config
}

// Render returns the text of the file.
func (c Config) Render() []byte {
	var text strings.Builder
	for _, section := range slices.Sorted(maps.Keys(c)) {
		fmt.Fprintf(&text, "[%s]\n", section)
		for _, name := range slices.Sorted(maps.Keys(c[section])) {
			fmt.Fprintf(&text, "%s = %s\n", name, c[section][name])
		}
		text.WriteString("\n")
	}
	return []byte(text.String())
}
