package site

import "github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"

// Profile is the settings that a way of installing Ironic brings with it.
type Profile string

// The profiles that the lab can run.
const (
	// Stock is Ironic's own defaults. It is the default.
	Stock Profile = "stock"
	// Metal3 is the settings of Metal3's ironic-image.
	Metal3 Profile = "metal3"
	// Bifrost is the settings that Bifrost installs.
	Bifrost Profile = "bifrost"
)

// Profiles lists the profiles.
func Profiles() []Profile {
	return []Profile{Stock, Metal3, Bifrost}
}

// NewestConfig returns the profile's settings for the newest release.
func (p Profile) NewestConfig() Config {
	return p.config(IronicNewest)
}

// config holds the settings that change what Ironic does to a node. The deploy interfaces are in drivers.
func (p Profile) config(release Release) Config {
	// Both installers leave the agent running between operations, and erase only metadata.
	installer := Config{
		"agent":     {"deploy_logs_collect": "always"},
		"deploy":    {"fast_track": "true", "erase_devices_priority": "0", "erase_devices_metadata_priority": "10"},
		"inspector": {"power_off": "false", "require_managed_boot": "false", "keep_ports": "present"},
		"pxe":       {"enable_netboot_fallback": "true"},
	}
	// Ironic 21.4 needs a separate service to inspect with the agent, which the lab does not run.
	hasAgentInspection := release != Ironic21
	switch p {
	case Metal3:
		config := ironicd.Merge(installer, Config{
			"DEFAULT": {"hash_ring_algorithm": "sha256"},
			"agent":   {"max_command_attempts": "30"},
			"conductor": {
				"node_history":                  "false",
				"deploy_callback_timeout":       "4800",
				"verify_step_priority_override": "management.clear_job_queue:90",
			},
			"inspector": {"add_ports": "all", "hooks": "$default_hooks,accelerators,parse-lldp"},
			"pxe":       {"boot_retry_timeout": "1200"},
		})
		if hasAgentInspection {
			config["DEFAULT"]["default_inspect_interface"] = "agent"
		}
		return config
	case Bifrost:
		config := ironicd.Merge(installer, Config{"DEFAULT": {"default_resource_class": "baremetal"}})
		if hasAgentInspection {
			config["DEFAULT"]["enabled_inspect_interfaces"] = "fake,no-inspect,agent"
		}
		return config
	default:
		return nil
	}
}
