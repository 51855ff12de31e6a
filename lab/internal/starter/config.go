package starter

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"golang.org/x/crypto/bcrypt"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/certs"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ramdisk"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// Files in Ironic's folder, which are written anew at each start.
const (
	certificateFile = "server.pem"
	keyFile         = "server-key.pem"
	agentTrustFile  = "agent-ca.pem"
)

const (
	// bootMount is where Ironic sees the kernel, the ramdisk and the boot loader.
	bootMount = "/mnt"
	// systemAuthorities is Debian's list of the authorities that a machine trusts.
	systemAuthorities = "/etc/ssl/certs/ca-certificates.crt"
)

const localConfigTemplate = `# Your own settings of Ironic. They override those in ironic/ironic.conf, which the site writes anew at each start.
# After a change, run make site again.
#
# [DEFAULT]
# debug = true
`

// KernelParameters are those of the deploy ramdisk. Ironic leaves its own address out of an inspection's, and an agent
// that is not told it asks the network by multicast.
func (s Settings) KernelParameters() string {
	return "nofb nomodeset vga=normal ipa-api-url=" + s.Endpoint()
}

// config leaves at Ironic's default whatever it does not name: all waits, TLS to the agent, and the full erase of
// automated cleaning.
func config(settings Settings, publishKey string) ironicd.Config {
	boot := func(name string) string { return "file://" + bootMount + "/" + name }
	return ironicd.Merge(ironicd.Standalone(), drivers(), ironicd.Config{
		"DEFAULT": {
			"auth_strategy": "http_basic",
			"my_ip":         settings.Address.String(),
			"isolinux_bin":  "/usr/lib/ISOLINUX/isolinux.bin",
			// Debian's signed GRUB looks only here.
			"grub_config_path": "EFI/debian/grub.cfg",

			"log_file":            ironicd.InSandbox(ironicd.LogFile),
			"log_rotation_type":   "size",
			"max_logfile_size_mb": "50",
			"max_logfile_count":   "5",
		},
		"api": {
			"host_ip": settings.Address.String(), "port": strconv.Itoa(int(settings.APIPort)),
			"enable_ssl_api": "true", "cert_file": ironicd.InSandbox(certificateFile), "key_file": ironicd.InSandbox(keyFile),
		},
		"service_catalog": {"endpoint_override": settings.Endpoint()},
		"agent":           {"api_ca_file": ironicd.InSandbox(agentTrustFile)},
		"conductor": {
			"deploy_kernel":          boot(ramdisk.KernelFile),
			"deploy_ramdisk":         boot(ramdisk.InitramfsFile),
			"bootloader":             boot(bootloaderFile),
			"file_url_allowed_paths": bootMount,
			"node_history":           "true",
			// After a restore, Ironic would otherwise power off each server that was off at the time of the backup.
			"force_power_state_during_sync": "false",
		},
		"deploy": {
			"http_url": "http://" + settings.web().String() + "/" + publishKey,
			// Many servers' firmware freezes SATA disks, which then refuse their own erase. They are overwritten instead.
			"continue_if_disk_secure_erase_fails": "true",
		},
		"inspector": {
			// A switch announces itself every 30 s.
			"extra_kernel_params": "ipa-inspection-collectors=default,pci-devices,lldp ipa-lldp-timeout=35",
			"hooks":               "$default_hooks,accelerators,parse-lldp",
		},
		"nova":    {"send_power_notifications": "false"},
		"redfish": {"kernel_append_params": settings.KernelParameters()},
	})
}

// drivers enables only what works with virtual media. A host that would boot from the network is then refused at once,
// where it would otherwise wait half an hour for a boot server that the site does not have.
func drivers() ironicd.Config {
	return ironicd.Config{"DEFAULT": {
		"enabled_hardware_types":        "redfish,idrac",
		"enabled_bios_interfaces":       "no-bios,redfish,idrac-redfish",
		"enabled_boot_interfaces":       "redfish-virtual-media,idrac-redfish-virtual-media",
		"enabled_deploy_interfaces":     "autodetect,direct,ramdisk,bootc,custom-agent",
		"enabled_firmware_interfaces":   "no-firmware,redfish",
		"enabled_inspect_interfaces":    "no-inspect,agent,redfish,idrac-redfish",
		"enabled_management_interfaces": "redfish,idrac-redfish",
		"enabled_power_interfaces":      "redfish,idrac-redfish",
		"enabled_raid_interfaces":       "no-raid,agent,redfish,idrac-redfish",
		"enabled_storage_interfaces":    "noop",
		"enabled_vendor_interfaces":     "no-vendor,redfish,idrac-redfish",
	}}
}

// writeIronicFiles derives all that Ironic reads, but its database, from the site's own files.
func (s Site) writeIronicFiles(settings Settings, secret secrets) error {
	hash, err := bcrypt.GenerateFromPassword([]byte(secret.password), bcrypt.DefaultCost)
	if err != nil {
		return fmt.Errorf("cannot use the password in %s: %w", s.Path(PasswordFile), err)
	}
	server, err := certs.Issue(secret.authority, settings.Address.AsSlice())
	if err != nil {
		return err
	}
	local, err := os.ReadFile(s.Path(LocalConfigFile))
	if err != nil {
		return err
	}
	// The agent checks the servers of images against the same list as Ironic's API, so it needs the usual authorities too.
	trusted, err := os.ReadFile(systemAuthorities)
	if err != nil {
		return err
	}
	dir := s.Path(ironicFolder)
	err = errors.Join(os.MkdirAll(filepath.Join(dir, ironicd.HTTPFolder), 0o755), os.MkdirAll(filepath.Join(dir, ironicd.StateFolder), 0o755))
	for name, content := range map[string][]byte{
		ironicd.ConfigFile:   config(settings, secret.publishKey).Render(),
		LocalConfigFile:      local,
		ironicd.PasswordFile: fmt.Appendf(nil, "%s:%s\n", Username, hash),
		certificateFile:      []byte(server.Certificate),
		keyFile:              []byte(server.Key),
		agentTrustFile:       fmt.Appendf(nil, "%s\n%s", secret.authority.Certificate, trusted),
	} {
		err = errors.Join(err, writePrivate(filepath.Join(dir, name), content))
	}
	return err
}

// sandbox shows Ironic its own folder, and this machine's name servers and authorities. It sees no other file of the machine.
func (s Site) sandbox(settings Settings) rootfs.Sandbox {
	sandbox := s.ironic(settings).Sandbox(s.Path(ironicFolder))
	sandbox.Unprivileged = true
	sandbox.Replacements[bootMount] = filepath.Join(s.softwareDir(settings.Software), bootFolder)
	for _, path := range []string{"/etc/resolv.conf", "/etc/hosts", systemAuthorities} {
		if exists(path) {
			sandbox.Replacements[path] = path
		}
	}
	return sandbox
}

// ironicCommand runs Ironic's API and its conductor as one process.
func (s Site) ironicCommand(settings Settings) []string {
	// Python's requests has a list of authorities of its own, which lacks those that the user has added.
	return append([]string{"env", "REQUESTS_CA_BUNDLE=" + systemAuthorities},
		s.ironic(settings).Command("singleprocess", "--config-file", ironicd.InSandbox(LocalConfigFile))...)
}
