package spec

// IsSharedMAC reports whether an address, in Ironic's spelling, is known to be the same on many machines. Supermicro gives
// one of these to the USB link between every machine and its BMC.
func IsSharedMAC(mac string) bool { return mac == "be:3a:f2:b6:05:9f" || mac == "b0:3a:f2:b6:05:9f" }
