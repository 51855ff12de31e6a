package main

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	"github.com/google/uuid"
)

// This file is the baseline of the row boots: the verbs that an operator would type, with the site's own cleaning.

func (m *machine) id() string { return uuid.NewSHA1(uuid.NameSpaceURL, []byte(m.name)).String() }

func (m *machine) send(ctx context.Context, phases ...[]call) error {
	return script{m.counted}.make(ctx, m.id(), slices.Concat(phases...))
}

func (m *machine) enrol() []call {
	s := m.server
	node := fmt.Sprintf(`{"uuid": %q, "name": %q, "driver": "redfish", "boot_interface": "redfish-virtual-media",
		"inspect_interface": "agent", "raid_interface": "redfish", "bios_interface": "redfish", "firmware_interface": "redfish",
		"driver_info": {"redfish_address": %q, "redfish_system_id": %q, "redfish_username": %q, "redfish_password": %q}}`,
		m.id(), m.name, s.RedfishURL(), s.SystemPath(), s.Username, s.Password)
	return []call{
		{method: http.MethodPost, path: "/nodes", body: node},
		{method: http.MethodPost, path: "/ports", body: fmt.Sprintf(`{"node_uuid": %q, "address": %q}`, m.id(), s.MAC)},
		provision(m.id(), "manage", "manageable", ""),
	}
}

func (m *machine) inspect() []call { return []call{provision(m.id(), "inspect", "manageable", "")} }

// prepare makes all three changes in one cleaning. It does not inspect the new volume.
func (m *machine) prepare() []call {
	const mirror = `{"logical_disks": [{"raid_level": "1", "size_gb": "MAX", "controller": "1", "physical_disks": ["0", "1"]}]}`
	steps := fmt.Sprintf(`, "clean_steps": [
		{"interface": "firmware", "step": "update", "args": {"settings": [{"component": "bios", "url": %q}]}},
		{"interface": "bios", "step": "apply_configuration", "args": {"settings": [{"name": "Hyperthreading", "value": "Disabled"}]}},
		{"interface": "raid", "step": "delete_configuration"}, {"interface": "raid", "step": "create_configuration"}]`, m.firmwareURL)
	return []call{
		{method: http.MethodPut, path: "/nodes/" + m.id() + "/states/raid", body: mirror},
		provision(m.id(), "clean", "manageable", steps),
	}
}

func (m *machine) install() []call {
	return append([]call{provision(m.id(), "provide", "available", "")}, m.deploy()...)
}

func (m *machine) deploy() []call {
	return []call{
		{method: http.MethodPatch, path: "/nodes/" + m.id(), body: fmt.Sprintf(`[{"op": "add", "path": "/instance_info",
			"value": {"image_source": %q, "image_os_hash_algo": "sha256", "image_os_hash_value": %q}}]`, m.ImageURL, m.ImageChecksum)},
		provision(m.id(), "active", "active", ""),
	}
}

func (m *machine) undeploy() []call { return []call{provision(m.id(), "deleted", "available", "")} }
