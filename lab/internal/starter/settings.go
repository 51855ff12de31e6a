package starter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"unicode"
)

const (
	defaultAPIPort  = 6385
	defaultHTTPPort = 6180
	// debianRamdisk, in place of a file, goes back to the ramdisk that the site builds.
	debianRamdisk = "debian"
)

// Choices are the variables of `make site`, as the user typed them. An empty one keeps what an earlier run chose.
type Choices struct {
	Address, APIPort, HTTPPort string
	Images                     string
	Kernel, Ramdisk            string
}

// Settings are what a site remembers from one run to the next.
type Settings struct {
	Address  netip.Addr `json:"address"`
	APIPort  uint16     `json:"api_port"`
	HTTPPort uint16     `json:"http_port"`
	// Images is the folder to serve. It is empty for the site's own.
	Images string `json:"images,omitempty"`
	// Kernel and Ramdisk are the user's own files. They are empty for those that the site builds.
	Kernel  string `json:"kernel,omitempty"`
	Ramdisk string `json:"ramdisk,omitempty"`
	// Software names the folder, in softwareFolder, that the site runs from.
	Software string `json:"software"`
	// Schema names the release of Ironic that the database's tables are made for.
	Schema string `json:"schema"`
}

func (s Settings) api() netip.AddrPort { return netip.AddrPortFrom(s.Address, s.APIPort) }

func (s Settings) web() netip.AddrPort { return netip.AddrPortFrom(s.Address, s.HTTPPort) }

// Endpoint returns Ironic's URL.
func (s Settings) Endpoint() string { return "https://" + s.api().String() }

// ImagesURL returns the URL of the folder of images, with a slash at its end.
func (s Settings) ImagesURL() string { return "http://" + s.web().String() + imagesPath }

// errNoSite is the error of a command that needs a site where none has been set up.
var errNoSite = errors.New("there is no site")

// Settings returns those of the last run.
func (s Site) Settings() (settings Settings, err error) {
	content, err := os.ReadFile(s.Path(settingsFile))
	if errors.Is(err, fs.ErrNotExist) {
		return settings, fmt.Errorf("%w in %s: name its folder with SITE", errNoSite, s.Dir)
	} else if err != nil {
		return settings, err
	}
	if err := json.Unmarshal(content, &settings); err != nil {
		return settings, fmt.Errorf("%s is damaged: %w", s.Path(settingsFile), err)
	}
	return settings, nil
}

func (s Site) save(settings Settings) error {
	content, err := json.MarshalIndent(settings, "", "  ")
	if err != nil {
		return err
	}
	return writePrivate(s.Path(settingsFile), append(content, '\n'))
}

// ImagesDir returns the folder that the site serves at ImagesURL.
func (s Site) ImagesDir(settings Settings) string {
	return cmp.Or(settings.Images, s.Path(imagesFolder))
}

// choose lays the choices over the earlier settings, and reports the first thing that is wrong with the result.
func (s Site) choose(earlier Settings, choices Choices) (settings Settings, err error) {
	settings = earlier
	if settings.Address, err = chooseAddress(choices.Address, earlier.Address); err != nil {
		return settings, err
	}
	if settings.APIPort, err = choosePort("API_PORT", choices.APIPort, cmp.Or(earlier.APIPort, defaultAPIPort)); err != nil {
		return settings, err
	}
	if settings.HTTPPort, err = choosePort("HTTP_PORT", choices.HTTPPort, cmp.Or(earlier.HTTPPort, defaultHTTPPort)); err != nil {
		return settings, err
	}
	if settings.APIPort == settings.HTTPPort {
		return settings, fmt.Errorf("API_PORT and HTTP_PORT are both %d: give each its own", settings.APIPort)
	}
	if settings.Images, err = s.chooseImages(cmp.Or(choices.Images, earlier.Images)); err != nil {
		return settings, err
	}
	if choices.Ramdisk == debianRamdisk && choices.Kernel == "" {
		settings.Kernel, settings.Ramdisk = "", ""
		return settings, nil
	}
	if (choices.Kernel == "") != (choices.Ramdisk == "") {
		return settings, errors.New("KERNEL and RAMDISK go together: set both or neither")
	}
	if settings.Kernel, err = chooseFile("KERNEL", cmp.Or(choices.Kernel, earlier.Kernel)); err != nil {
		return settings, err
	}
	settings.Ramdisk, err = chooseFile("RAMDISK", cmp.Or(choices.Ramdisk, earlier.Ramdisk))
	return settings, err
}

func chooseAddress(text string, earlier netip.Addr) (netip.Addr, error) {
	if text == "" && earlier.IsValid() {
		return earlier, nil
	} else if text == "" {
		return earlier, fmt.Errorf("set ADDRESS to the address at which servers and BMCs reach this machine, which has %s", ownAddresses())
	}
	address, err := netip.ParseAddr(text)
	if address = address.Unmap(); err != nil || address.Zone() != "" || !address.IsGlobalUnicast() && !address.IsLoopback() {
		return earlier, fmt.Errorf("ADDRESS must be one IP address that servers can reach, not %q: this machine has %s", text, ownAddresses())
	}
	return address, nil
}

// ownAddresses lists the machine's addresses, for an error.
func ownAddresses() string {
	assigned, _ := net.InterfaceAddrs() // The error that asks for this list is of use without it too.
	var usable []string
	for _, address := range assigned {
		if prefix, err := netip.ParsePrefix(address.String()); err == nil && prefix.Addr().IsGlobalUnicast() {
			usable = append(usable, prefix.Addr().String())
		}
	}
	return cmp.Or(strings.Join(usable, ", "), "only loopback")
}

func choosePort(variable, text string, earlier uint16) (uint16, error) {
	if text == "" {
		return earlier, nil
	}
	// Ironic runs with no privileges, which a lower port would need.
	port, err := strconv.ParseUint(text, 10, 16)
	if err != nil || port < 1024 {
		return 0, fmt.Errorf("%s must be a number from 1024 to 65535, not %q", variable, text)
	}
	return uint16(port), nil
}

// chooseImages refuses a folder through which the web server would reach the site's secrets.
func (s Site) chooseImages(path string) (string, error) {
	if path == "" {
		return "", nil
	}
	path, err := absolute(path)
	if err != nil {
		return "", err
	}
	images, site := resolved(path), resolved(s.Dir)
	if images == filepath.Join(site, imagesFolder) {
		return "", nil
	}
	if isWithin(site, images) || isWithin(images, site) {
		return "", fmt.Errorf("IMAGES is served to anybody, so %s must be apart from the site's folder, %s", path, s.Dir)
	}
	if info, err := os.Stat(path); err != nil || !info.IsDir() {
		return "", fmt.Errorf("IMAGES must be a folder, and %s is none", path)
	}
	return path, nil
}

func chooseFile(variable, path string) (string, error) {
	if path == "" {
		return "", nil
	}
	path, err := absolute(path)
	if err != nil {
		return "", err
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() || info.Size() == 0 {
		return "", fmt.Errorf("%s must be a file, and %s is none or is empty: for the site's own ramdisk, set RAMDISK=%s", variable, path, debianRamdisk)
	}
	return path, nil
}

// absolute also expands ~/, which some shells leave as it is in an argument of make.
func absolute(path string) (string, error) {
	if strings.ContainsFunc(path, unicode.IsControl) {
		return "", fmt.Errorf("the path %q has a control character", path)
	}
	if rest, found := strings.CutPrefix(path, "~/"); found {
		home, err := os.UserHomeDir()
		return filepath.Join(home, rest), err
	}
	return filepath.Abs(path)
}

// resolved follows the links in as much of an absolute path as exists.
func resolved(path string) string {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}

func isWithin(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// listen explains the usual reasons why the site cannot have a port. variable is the one that chooses the port.
func listen(ctx context.Context, at netip.AddrPort, variable string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", at.String())
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("port %d of %s is taken: stop what listens there, or set %s to another", at.Port(), at.Addr(), variable)
	case errors.Is(err, syscall.EADDRNOTAVAIL):
		return nil, fmt.Errorf("this machine does not have the address %s: it has %s", at.Addr(), ownAddresses())
	}
	return listener, err
}

// checkPorts tries the ports that wanted names, except those that the running site has.
func checkPorts(ctx context.Context, wanted, running Settings) error {
	for _, port := range []struct {
		variable string
		at       netip.AddrPort
	}{{"API_PORT", wanted.api()}, {"HTTP_PORT", wanted.web()}} {
		if port.at == running.api() || port.at == running.web() {
			continue
		}
		listener, err := listen(ctx, port.at, port.variable)
		if err != nil {
			return err
		}
		if err := listener.Close(); err != nil {
			return err
		}
	}
	return nil
}
