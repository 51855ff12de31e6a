package site

import (
	"strconv"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

// Config holds settings of ironic.conf, by section and then by name.
type Config = ironicd.Config

func (s *Site) config() Config {
	o := s.options
	return ironicd.Merge(ironicd.Standalone(), s.placement(), drivers(o), o.Profile.config(o.Release), intervals(), concessions(o.Release),
		s.mariaDB.config(), s.keystoneClient(), s.neutronClient(), s.policyConfig(), o.Config)
}

// placement says where Ironic listens, and where it finds what it boots.
func (s *Site) placement() Config {
	authStrategy := "noauth"
	if s.options.BasicAuth != nil {
		authStrategy = "http_basic"
	}
	return Config{
		"DEFAULT": {
			"auth_strategy": authStrategy,
			"my_ip":         loopback,
			"isolinux_bin":  ironicd.InSandbox(ironicd.HTTPFolder + "/" + biosLoaderFile),
			"use_stderr":    "true",
		},
		"api":             {"host_ip": loopback, "port": strconv.Itoa(s.port.number)},
		"service_catalog": {"endpoint_override": s.Endpoint},
		"database":        {"sqlite_synchronous": "false"},
		"deploy":          {"http_url": s.files.URL},
		// There is no setting for a deploy ISO: Ironic builds one per boot from these.
		"conductor": {
			"deploy_kernel":  s.KernelURL,
			"deploy_ramdisk": s.RamdiskURL,
			"rescue_kernel":  s.KernelURL,
			"rescue_ramdisk": s.RamdiskURL,
			"bootloader":     s.fileURL(uefiLoaderFile),
		},
	}
}

// drivers names no default interface, so that each hardware type gets the first enabled one that
// it supports. For deploying, that is autodetect where there is one, else direct, and fake for fake-hardware.
func drivers(options Options) Config {
	enabled := map[string]string{
		"enabled_hardware_types":        "fake-hardware,redfish,ipmi,idrac",
		"enabled_bios_interfaces":       "fake,no-bios,redfish,idrac-redfish",
		"enabled_boot_interfaces":       "fake,ipxe,redfish-virtual-media,idrac-redfish-virtual-media",
		"enabled_console_interfaces":    "fake,no-console",
		"enabled_deploy_interfaces":     "fake,direct,ramdisk",
		"enabled_inspect_interfaces":    "fake,no-inspect,redfish,idrac-redfish",
		"enabled_management_interfaces": "fake,noop,redfish,idrac-redfish,ipmitool",
		"enabled_power_interfaces":      "fake,redfish,idrac-redfish,ipmitool",
		"enabled_raid_interfaces":       "fake,no-raid,agent,redfish,idrac-redfish",
		"enabled_rescue_interfaces":     "fake,no-rescue,agent",
		"enabled_storage_interfaces":    "fake,noop",
		"enabled_vendor_interfaces":     "fake,no-vendor,redfish,idrac-redfish,ipmitool",
	}
	if options.Release.fromPyPI() && options.Profile != Bifrost {
		enabled["enabled_deploy_interfaces"] += ",autodetect,bootc"
	}
	if options.CustomDeploy || options.Profile == Metal3 {
		enabled["enabled_deploy_interfaces"] += ",custom-agent"
	}
	if options.Release != Ironic21 {
		enabled["enabled_boot_interfaces"] += ",redfish-https"
		enabled["enabled_inspect_interfaces"] += ",agent"
		enabled["enabled_firmware_interfaces"] = "fake,no-firmware,redfish"
	}
	return Config{"DEFAULT": enabled}
}

// intervals shortens the waits that would make a test take minutes.
func intervals() Config {
	return Config{
		"agent": {"post_deploy_get_power_state_retry_interval": "1", "command_wait_interval": "1"},
		"conductor": {
			"sync_power_state_interval":       "30",
			"power_failure_recovery_interval": "10",
			"soft_power_off_timeout":          "10",
			"power_state_change_timeout":      "20",
		},
		"ipmi": {"command_retry_timeout": "3", "min_command_interval": "1"},
		"redfish": {
			"connection_attempts":       "2",
			"connection_retry_interval": "1",
			// Ironic 29 looks whether a firmware update has ended at the first interval, and later releases at the second.
			"firmware_update_fail_interval":   "3",
			"firmware_update_status_interval": "3",
			// Releases after 29 wait for the BMC to settle after an update.
			"firmware_update_validation_interval":        "1",
			"firmware_update_bmc_version_check_interval": "1",
			"firmware_update_reboot_delay":               "10",
		},
	}
}

// concessions are the settings, other than times, without which something could not work in the lab.
func concessions(release Release) Config {
	config := Config{
		// The simulated agent serves plain HTTP.
		"agent": {"require_tls": "false"},
		// ipmi_sim cannot list its cipher suites.
		"ipmi": {"cipher_suite_versions": "3"},
	}
	if release == Ironic29 {
		// Without this or fast track, it turns away an agent that it has booted for servicing.
		config["api"] = map[string]string{"restrict_lookup": "false"}
	}
	return config
}
