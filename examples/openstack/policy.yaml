# Lets a member of a node's lessee project use that node through terraform-provider-baremetal.
# Name this file in [oslo_policy] policy_file of Ironic's API and conductors, or add its rules to the file that you have.
#
# Never override baremetal:node:get or baremetal:node:update. Ironic applies an override to the rules that were split
# from them too, which would show tenants driver_info and let them change it.

"node_operator": "((role:member or role:service) and (system_scope:all or project_id:%(node.owner)s)) or rule:service_role"
"node_tenant": "rule:node_operator or (role:member and project_id:%(node.lessee)s)"

# Bind, install, mark, detach and release.
"baremetal:node:update:instance_uuid": "rule:node_tenant"
"baremetal:node:update_instance_info": "rule:node_tenant"
"baremetal:node:update:retired": "rule:node_tenant"
"baremetal:node:set_provision_state": "rule:node_tenant"
"baremetal:node:traits:set": "rule:node_tenant"
"baremetal:node:traits:delete": "rule:node_tenant"
"baremetal:node:set_maintenance": "rule:node_tenant"
"baremetal:node:clear_maintenance": "rule:node_tenant"

# A claim asks for the erase step by name.
"baremetal:node:set_provision_state:clean_steps": "rule:node_tenant"

# Attach Neutron ports.
"baremetal:node:vif:attach": "rule:node_tenant"
"baremetal:node:vif:detach": "rule:node_tenant"

# Boot a rescue ISO, and see whether the BMC answers again after a power fault.
"baremetal:node:set_boot_device": "rule:node_tenant"
"baremetal:node:get_boot_device": "rule:node_tenant"

# Whoever can see a node may see whether it is busy, why it failed and what Ironic has done to it.
"baremetal:node:get:reservation": "role:reader or role:service"
"baremetal:node:get:last_error": "role:reader or role:service"
"baremetal:node:get:driver_internal_info": "role:reader or role:service"

# From Ironic 31 each check of the power clears last_error, and only the history still shows that work has failed.
"baremetal:node:history:get": "(role:reader and (system_scope:all or project_id:%(node.owner)s or project_id:%(node.lessee)s)) or rule:service_role"

# extra holds the operator's record. By default a lessee may write it.
"baremetal:node:update_extra": "rule:node_operator"

# Keep tenants from naming a step that changes the hardware. Ironic 29 has no such rules, and ignores these.
# Ironic 39 refuses a step that has a rule to the operator too, with "has not been registered".
"baremetal:step:execute:bios.apply_configuration": "rule:node_operator"
"baremetal:step:execute:bios.factory_reset": "rule:node_operator"
"baremetal:step:execute:firmware.update": "rule:node_operator"
"baremetal:step:execute:management.update_firmware": "rule:node_operator"
"baremetal:step:execute:management.clear_secure_boot_keys": "rule:node_operator"
"baremetal:step:execute:management.reset_secure_boot_keys_to_default": "rule:node_operator"
"baremetal:step:execute:management.clear_job_queue": "rule:node_operator"
"baremetal:step:execute:management.known_good_state": "rule:node_operator"
"baremetal:step:execute:management.reset_idrac": "rule:node_operator"
"baremetal:step:execute:raid.apply_configuration": "rule:node_operator"
"baremetal:step:execute:vendor.send_raw": "rule:node_operator"

# A tenant cannot skip Ironic's automated cleaning, which therefore runs beside the claim's own erase. If you trust
# tenants to erase for themselves, this rule lets a claim suspend it:
# "baremetal:node:disable_cleaning": "(role:admin and system_scope:all) or (role:member and project_id:%(node.lessee)s)"

# Give raid.delete_configuration and raid.create_configuration no rule. A tenant's full erase needs both, to take
# software RAID apart and to build the declared arrays again.
