package starter

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// HasSystemd reports whether systemd runs this machine. In most containers it does not.
func HasSystemd() bool {
	return exists("/run/systemd/system")
}

// unit is the site's service: one of the system for root, and one of the user's own for anybody else.
type unit struct {
	name string
	// dir is where systemd looks for it.
	dir    string
	ofUser bool
}

func (s Site) unit() (unit, error) {
	name := folderName + ".service"
	if usual, err := defaultDir(); err != nil || s.Dir != usual {
		digest := sha256.Sum256([]byte(s.Dir))
		name = fmt.Sprintf("%s-%x.service", folderName, digest[:3])
	}
	if os.Geteuid() == 0 {
		return unit{name: name, dir: "/etc/systemd/system"}, nil
	}
	config, err := os.UserConfigDir()
	return unit{name: name, dir: filepath.Join(config, "systemd", "user"), ofUser: true}, err
}

// Service returns the command that shows the site's service, or nothing if systemd does not run the site.
func (s Site) Service() string {
	if u, err := s.unit(); err == nil && u.installed() {
		return strings.Join(u.command("systemctl", "status", u.name), " ")
	}
	return ""
}

func (s Site) unitText(settings Settings, u unit) []byte {
	target := "multi-user.target"
	if u.ofUser {
		target = "default.target"
	}
	// env runs the program, because systemd refuses some characters in a command's own path, and none in an argument.
	return fmt.Appendf(nil, `# make site writes this file anew at each run.
[Unit]
Description=Ironic and a web server for terraform-provider-baremetal
Wants=network-online.target
After=network-online.target
# The site's address may come up late, so it never gives up.
StartLimitIntervalSec=0

[Service]
Type=notify
ExecStart=/usr/bin/env --chdir %s ./%s serve -site %s
Restart=on-failure
RestartSec=10
TimeoutStartSec=240
# The site ends Ironic itself, once that has finished its work.
KillMode=mixed
TimeoutStopSec=%d
NoNewPrivileges=true

[Install]
WantedBy=%s
`, quoteForUnit(s.softwareDir(settings.Software)), programFile, quoteForUnit(s.Dir), (stopGrace+15*time.Second)/time.Second, target)
}

// quoteForUnit makes text one argument of a unit's command, in which systemd expands nothing.
func quoteForUnit(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "%", "%%", "$", "$$").Replace(text) + `"`
}

func (u unit) path() string { return filepath.Join(u.dir, u.name) }

func (u unit) installed() bool { return exists(u.path()) }

// start installs the unit, has it start with the machine, and waits until the site is ready.
func (u unit) start(ctx context.Context, text []byte) error {
	if u.ofUser {
		// Without this, a user's services end when the user logs out.
		if output, err := exec.CommandContext(ctx, "loginctl", "--no-ask-password", "enable-linger").CombinedOutput(); err != nil {
			return fmt.Errorf("the site would end when you log out (%s): run `sudo loginctl enable-linger $USER`, or set FOREGROUND=1", lastLine(string(output)))
		}
	}
	if err := errors.Join(os.MkdirAll(u.dir, 0o755), os.WriteFile(u.path(), text, 0o644)); err != nil {
		return err
	}
	// enable also has systemd read the file.
	if err := u.systemctl(ctx, "enable", u.name); err != nil {
		return err
	}
	if err := u.systemctl(ctx, "restart", u.name); err != nil {
		return fmt.Errorf("the site did not start: `%s` says why", strings.Join(u.command("journalctl", "-e", "-u", u.name), " "))
	}
	return nil
}

// remove stops the service, and takes it out of systemd.
func (u unit) remove(ctx context.Context) error {
	if err := u.systemctl(ctx, "disable", "--now", u.name); err != nil {
		return err
	}
	if err := os.Remove(u.path()); err != nil {
		return err
	}
	return u.systemctl(ctx, "daemon-reload")
}

func (u unit) command(program string, arguments ...string) []string {
	if u.ofUser {
		return append([]string{program, "--user"}, arguments...)
	}
	return append([]string{program}, arguments...)
}

func (u unit) systemctl(ctx context.Context, arguments ...string) error {
	command := u.command("systemctl", arguments...)
	if output, err := exec.CommandContext(ctx, command[0], command[1:]...).CombinedOutput(); err != nil {
		return fmt.Errorf("`%s` failed (%w): %s", strings.Join(command, " "), err, lastLine(string(output)))
	}
	return nil
}

// NotifySystemd says that the site is ready, if systemd has started this process.
func NotifySystemd(ctx context.Context) error {
	socket := os.Getenv("NOTIFY_SOCKET")
	if socket == "" {
		return nil
	}
	connection, err := new(net.Dialer).DialContext(ctx, "unixgram", socket)
	if err != nil {
		return err
	}
	_, err = connection.Write([]byte("READY=1"))
	return errors.Join(err, connection.Close())
}
