// Package host decides the steps of a baremetal_host and of the reboot and inspect actions: registering, inspecting,
// RAID and firmware, hand-off between managers, and removal.
package host
