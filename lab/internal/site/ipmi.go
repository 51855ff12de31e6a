package site

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/sim"
)

// IPMIServer is a BMC run by OpenIPMI's simulator. It has power and a boot
// device, but no machine behind it: nothing boots.
type IPMIServer struct {
	Name string
	// Address has the form ipmi://127.0.0.1:PORT.
	Address  string
	Port     int
	Username string
	Password string
	MAC      string

	dir string
}

// ipmiLAN is completed with the port, the username and the password.
const ipmiLAN = `name "lab"
set_working_mc 0x20
startlan 1
  addr 127.0.0.1 %d
  priv_limit admin
  allowed_auths_callback md5
  allowed_auths_user md5
  allowed_auths_operator md5
  allowed_auths_admin md5
  guid 00112233445566778899aabbccddeeff
endlan
chassis_control "sh chassis.sh"
user 2 true "%s" "%s" admin 32 md5
`

const ipmiController = `mc_setbmc 0x20
mc_add 0x20 0 no-device-sdrs 0x01 1 0 0x9f 0 0
sel_enable 0x20 100 0x0a
mc_enable 0x20
`

// ipmiChassis is called as "get NAME..." or "set NAME VALUE...". It keeps each
// value in a file, replaced by a rename so that a reader never finds it empty.
const ipmiChassis = `action=$1
shift
while [ $# -gt 0 ]; do
  if [ "$action" = get ]; then
    echo "$1:$(cat "$1")"
    shift
  else
    name=$1 value=$2
    if [ "$name" = shutdown ]; then name=power value=0; fi
    echo "$value" > next && mv next "$name"
    shift 2
  fi
done
`

// AddIPMIServer adds a powered-off IPMI BMC that Ironic does not know yet.
func (s *Site) AddIPMIServer(ctx context.Context, name string) (*IPMIServer, error) {
	udp, err := reservePort(ctx, "udp")
	if err != nil {
		return nil, err
	}
	s.onClose(udp.release)
	number := s.nextServerNumber()
	server := &IPMIServer{
		Name:     name,
		Address:  "ipmi://" + udp.address(),
		Port:     udp.number,
		Username: "admin",
		// IPMI allows 16 characters, too few to include the name.
		Password: fmt.Sprintf("ipmi-pass-%d", number),
		MAC:      sim.MAC(number, 0),
		dir:      filepath.Join(s.Dir, ironicd.StateFolder, fmt.Sprintf("ipmi-%d", number)),
	}
	process, err := server.start(ctx, s.sandbox.Root)
	if err != nil {
		return nil, fmt.Errorf("starting the IPMI server %s: %w", name, err)
	}
	s.onClose(process.Kill)
	return server, nil
}

func (s *IPMIServer) start(ctx context.Context, root rootfs.Root) (*rootfs.Process, error) {
	err := os.MkdirAll(s.dir, 0o755)
	for name, content := range map[string]string{
		"lan.conf":       fmt.Sprintf(ipmiLAN, s.Port, s.Username, s.Password),
		"controller.emu": ipmiController,
		"chassis.sh":     ipmiChassis,
		"power":          "0",
		"boot":           "default",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
	}
	if err != nil {
		return nil, err
	}

	sandbox := rootfs.Sandbox{Root: root, Dir: s.dir}
	var output strings.Builder
	process, err := sandbox.Start(&output, "ipmi_sim", "--nostdio", "--state-dir", "/tmp", "-c", "lan.conf", "-f", "controller.emu")
	if err != nil {
		return nil, err
	}
	var probeErr error
	err = ironicd.WaitUntil(ctx, process, func(ctx context.Context) bool {
		probeErr = sandbox.Run(ctx, "ipmitool", "-I", "lanplus", "-C", "3", "-R", "1", "-N", "1",
			"-H", loopback, "-p", fmt.Sprint(s.Port), "-U", s.Username, "-P", s.Password, "power", "status")
		return probeErr == nil
	})
	if err != nil {
		process.Kill()
		return nil, fmt.Errorf("%w\n%s", errors.Join(err, probeErr), output.String())
	}
	return process, nil
}

// PoweredOn reports whether the chassis has power.
func (s *IPMIServer) PoweredOn() bool {
	power, err := os.ReadFile(filepath.Join(s.dir, "power"))
	return err == nil && strings.TrimSpace(string(power)) == "1"
}
