package spec

// Power is the power that a host or claim asks for.
type Power struct {
	// Online is nil to leave the power as it is.
	Online        *bool
	RebootTrigger string
	RebootMode    RebootMode
}
