package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net/http"
	"regexp"
	"slices"
	"strings"
)

// replay serves a recording. It answers as recorded, except for what can change on the server behind it: power, the boot
// override, the LED, secure boot, virtual media, BIOS settings and the versions of firmware.
type replay struct {
	server *Server
	*Recording
	// overlays put the server's present state into a recorded resource. They go by the resource's key.
	overlays map[string]func(resource object)
	// writes go by a method, a space and a key.
	writes map[string]http.HandlerFunc
	// tasks serves the tasks of firmware updates, which are in no recording.
	tasks *http.ServeMux
	// loadedDrive is the key of the drive that the server's CD went into. The server's mutex guards it.
	loadedDrive string
}

func newReplay(s *Server, r *Recording) *replay {
	p := &replay{server: s, Recording: r, overlays: map[string]func(object){}, writes: map[string]http.HandlerFunc{}, tasks: http.NewServeMux()}
	p.overlay(rootPath, func(root object) { child(root, "Links")["Sessions"] = link(sessionsPath) })
	for _, system := range []string{r.system.Path, r.system.Settings.SettingsObject.Path} {
		p.overlay(system, p.showSystem)
		p.handle(http.MethodPatch, system, p.changeSystem)
	}
	p.handle(http.MethodPost, r.system.Actions.Reset.Target, s.reset)
	p.overlay(r.system.SecureBoot.Path, func(resource object) { resource["SecureBootEnable"] = s.SecureBoot() })
	p.handle(http.MethodPatch, r.system.SecureBoot.Path, s.changeSecureBoot)
	p.overlay(r.manager.Path, func(manager object) { update(manager, "FirmwareVersion", s.version("bmc")) })
	p.handle(http.MethodPost, r.updateTarget, s.startUpdate)
	p.tasks.HandleFunc("GET "+tasksPath+"/{id}", s.describeUpdate)
	p.routeBIOS()
	for _, drive := range r.drives {
		p.routeDrive(drive)
	}
	return p
}

// overlay and handle do nothing for a link that the recording does not have.
func (p *replay) overlay(link string, show func(object)) {
	if link != "" {
		p.overlays[keyOf(link)] = show
	}
}

func (p *replay) handle(method, link string, handler http.HandlerFunc) {
	if link != "" {
		p.writes[method+" "+keyOf(link)] = handler
	}
}

func (p *replay) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	key := keyOf(r.URL.EscapedPath())
	_, isTask := p.tasks.Handler(r)
	switch write := p.writes[r.Method+" "+key]; {
	case write != nil:
		write(w, r)
	case r.Method != http.MethodGet && r.Method != http.MethodHead:
		refuse(w, http.StatusMethodNotAllowed, "The replay of a recording does not take "+r.Method+" at "+r.URL.Path)
	case isTask != "":
		p.tasks.ServeHTTP(w, r)
	default:
		p.get(w, r, key)
	}
}

func (p *replay) get(w http.ResponseWriter, r *http.Request, key string) {
	var resource object
	switch err := p.read(r.URL.EscapedPath(), &resource); {
	case errors.Is(err, fs.ErrNotExist):
		refuse(w, http.StatusNotFound, "The recording has no resource at "+r.URL.Path)
		return
	case err != nil || resource == nil:
		refuse(w, http.StatusInternalServerError, "The recording has no JSON object at "+r.URL.Path)
		return
	}
	origin := "http://" + r.Host
	if r.TLS != nil {
		origin = "https://" + r.Host
	}
	redirect(map[string]any(resource), origin)
	if show := p.overlays[key]; show != nil {
		show(resource)
	}
	// A mockup has no headers. Ironic changes a drive that has no actions only if this one allows that.
	if p.writes[http.MethodPatch+" "+key] != nil {
		w.Header().Set("Allow", "GET, HEAD, PATCH")
	}
	writeJSON(w, http.StatusOK, resource)
}

var (
	// otherHost matches a URL up to its path.
	otherHost = regexp.MustCompile(`^[\x00-\x20]*([a-zA-Z][a-zA-Z0-9+.-]*:)?//+[^/?#]*`)
	// withoutLineBreaks drops the characters that Python ignores anywhere in a URL.
	withoutLineBreaks = strings.NewReplacer("\t", "", "\r", "", "\n", "")
)

// redirect points every absolute URL in a decoded JSON value at the replay, so that a client which follows links reaches
// neither the recorded BMC nor a vendor's site.
func redirect(value any, origin string) any {
	switch value := value.(type) {
	case string:
		text := withoutLineBreaks.Replace(value)
		if host := otherHost.FindString(text); host != "" {
			return origin + text[len(host):]
		}
	case []any:
		for i := range value {
			value[i] = redirect(value[i], origin)
		}
	case map[string]any:
		for name := range value {
			value[name] = redirect(value[name], origin)
		}
	}
	return value
}

// child returns a property that is an object, and adds an empty one if there is none.
func child(resource object, name string) object {
	found, isObject := resource[name].(map[string]any)
	if !isObject {
		found = map[string]any{}
		resource[name] = found
	}
	return found
}

// update sets a property only if the recorded BMC gave it a value, so that the replay leaves out what that BMC did.
func update(resource object, name, value string) {
	if resource[name] != nil {
		resource[name] = value
	}
}

func (p *replay) showSystem(system object) {
	now, boot := p.server.describeSystem(), p.server.currentFirmware()
	for _, name := range []string{"PowerState", "BiosVersion", "IndicatorLED"} {
		if value, isText := now[name].(string); isText {
			update(system, name, value)
		}
	}
	if shown, found := system["Boot"].(map[string]any); found {
		update(shown, "BootSourceOverrideTarget", boot.Target)
		update(shown, "BootSourceOverrideEnabled", boot.Enabled)
		update(shown, "BootSourceOverrideMode", boot.Mode)
		update(shown, "HttpBootUri", boot.HTTPBootURI)
	}
}

// changeSystem refuses a boot override that the recorded BMC does not list. Lenovo's takes none for more than one boot.
func (p *replay) changeSystem(w http.ResponseWriter, r *http.Request) {
	var change systemChange
	if !readRequest(w, r, &change) {
		return
	}
	for value, allowed := range map[string][]string{change.Boot.Target: p.system.Boot.Targets, change.Boot.Enabled: p.system.Boot.Frequencies} {
		if value != "" && len(allowed) > 0 && !slices.Contains(allowed, value) {
			refuse(w, http.StatusBadRequest, "The boot override "+value+" is not in the list of acceptable values")
			return
		}
	}
	p.server.applySystemChange(change)
	w.WriteHeader(http.StatusNoContent)
}

// routeDrive lets a drive take the server's one CD. Drives for other media always show as empty.
func (p *replay) routeDrive(drive recordedDrive) {
	s, key, ejectTarget := p.server, keyOf(drive.Path), drive.Actions.Eject.Target
	if ejectTarget == "" && drive.Actions.Insert.Target != "" {
		// Supermicro lists this action only while the drive is loaded.
		ejectTarget = key + "/Actions/VirtualMedia.EjectMedia"
	}
	image := func() string {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.cd == nil || p.loadedDrive != key {
			return ""
		}
		return s.cd.url
	}
	p.overlay(drive.Path, func(resource object) {
		resource["Inserted"], resource["Image"] = image() != "", nullIfEmpty(image())
		if image() != "" && ejectTarget != "" && drive.Actions.Eject.Target == "" {
			child(resource, "Actions")["#VirtualMedia.EjectMedia"] = object{"target": ejectTarget}
		}
	})
	if !drive.takesCD() {
		return
	}
	insert := func(w http.ResponseWriter, r *http.Request) {
		s.mu.Lock()
		if s.cd == nil {
			p.loadedDrive = key
		}
		s.mu.Unlock()
		s.insertMedia(w, r)
	}
	eject := func(w http.ResponseWriter, _ *http.Request) {
		if image() != "" {
			s.EjectMedia()
		}
		w.WriteHeader(http.StatusNoContent)
	}
	p.handle(http.MethodPost, drive.Actions.Insert.Target, insert)
	p.handle(http.MethodPost, ejectTarget, eject)
	if drive.Actions.Insert.Target == "" {
		p.handle(http.MethodPatch, drive.Path, insertOrEject(insert, eject))
	}
}

// insertOrEject serves a drive with no actions, as Lenovo's: a PATCH with an image loads it, and one without empties it.
func insertOrEject(insert, eject http.HandlerFunc) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body json.RawMessage
		var change struct{ Image string }
		if !readRequest(w, r, &body) {
			return
		}
		if json.Unmarshal(body, &change) != nil || change.Image == "" {
			eject(w, r)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		insert(w, r)
	}
}
