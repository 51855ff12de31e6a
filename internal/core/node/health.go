package node

// Health is what the BMC says of the whole machine, as Ironic last read it with the power state.
type Health string

// Kinds of health, in Redfish's words.
const (
	// HealthUnknown is for an Ironic before API 1.109, a driver or BMC that reports none, and a node whose power Ironic has
	// not checked yet. It keeps no claim off, because a site with IPMI or an older Ironic would have no host to claim.
	HealthUnknown  Health = ""
	HealthOK       Health = "OK"
	HealthWarning  Health = "Warning"
	HealthCritical Health = "Critical"
)
