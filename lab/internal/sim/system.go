package sim

import (
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strconv"
)

// SystemPort is where an installed system answers HTTP, at each loopback address that its network data gives it.
const SystemPort = 16443

// syncSystemLocked opens the system's ports while it runs, and closes them otherwise.
func (s *Server) syncSystemLocked() {
	image := s.bootContentLocked()
	switch answers := s.bootedDisk && image != "" && image != s.faults.HangingImage; {
	case !answers && s.system != nil:
		_ = s.system.Close()
		s.system = nil
	case answers && s.system == nil:
		s.system = &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, image) })}
		for _, address := range s.systemAddressesLocked() {
			// Like a real system, one whose address is taken just stays silent.
			if listener, err := net.ListenTCP("tcp", net.TCPAddrFromAddrPort(netip.AddrPortFrom(address, SystemPort))); err == nil {
				go s.system.Serve(listener) //nolint:errcheck // it ends when the machine does
			}
		}
	}
}

// SystemAddress is where the system with this IP address answers.
func SystemAddress(ip string) string { return net.JoinHostPort(ip, strconv.Itoa(SystemPort)) }

func (s *Server) systemAddressesLocked() (addresses []netip.Addr) {
	for _, write := range slices.Backward(s.record.Writes) {
		if write.Disk != s.bootDisk {
			continue
		}
		networks, _ := write.NetworkData["networks"].([]any)
		for _, network := range networks {
			fields, _ := network.(Document)
			if address, err := netip.ParseAddr(fmt.Sprint(fields["ip_address"])); err == nil && address.IsLoopback() {
				addresses = append(addresses, address)
			}
		}
		break
	}
	return addresses
}
