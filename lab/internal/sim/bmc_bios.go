package sim

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

const (
	biosPath        = systemPath + "/Bios"
	pendingBIOSPath = biosPath + "/Settings"
	registriesPath  = rootPath + "/Registries"
	registryID      = "LabBiosAttributeRegistry"
	registryPath    = registriesPath + "/" + registryID
)

// BIOSSettings are values by name. Each is JSON, so that "4" and 4 differ as they do to a real BMC.
type BIOSSettings map[string]json.RawMessage

type biosAttribute struct {
	Name       string       `json:"AttributeName"`
	Type       string       `json:"Type"`
	ReadOnly   bool         `json:"ReadOnly"`
	Choices    []biosChoice `json:"Value,omitempty"`
	LowerBound *int         `json:"LowerBound,omitempty"`
	UpperBound *int         `json:"UpperBound,omitempty"`
	MaxLength  *int         `json:"MaxLength,omitempty"`
	initial    string
}

type biosChoice struct {
	ValueName        string
	ValueDisplayName string `json:",omitempty"`
}

var biosRegistry = []biosAttribute{
	{Name: "Hyperthreading", Type: "Enumeration", Choices: []biosChoice{{ValueName: "Enabled"}, {ValueName: "Disabled"}}, initial: `"Enabled"`},
	{Name: "BootDelaySeconds", Type: "Integer", LowerBound: new(0), UpperBound: new(60), initial: "5"},
	{Name: "SriovEnabled", Type: "Boolean", initial: "false"},
	{Name: "AssetTag", Type: "String", MaxLength: new(16), initial: `""`},
	{Name: "BoardRevision", Type: "String", ReadOnly: true, initial: `"A1"`},
	{Name: "SetupKey", Type: "Password", initial: "null"},
}

// bios takes pending settings at the next boot.
type bios struct {
	current, pending BIOSSettings
}

func newBIOS() bios {
	b := bios{current: BIOSSettings{}, pending: BIOSSettings{}}
	for _, attribute := range biosRegistry {
		b.current[attribute.Name] = json.RawMessage(attribute.initial)
	}
	return b
}

// BIOSSetting returns a setting's value as JSON.
func (s *Server) BIOSSetting(name string) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return string(s.bios.current[name])
}

// SetBIOSSetting changes a setting as somebody at the console would. The value is JSON.
func (s *Server) SetBIOSSetting(name, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bios.current[name] = json.RawMessage(value)
}

// SetBIOSSettingFromSystem changes a setting as a vendor's tool on the running system would. The value is JSON.
// The change is pending until the next boot, so the BMC goes on reporting the old value until then.
func (s *Server) SetBIOSSettingFromSystem(name, value string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.bios.pending[name] = json.RawMessage(value)
}

func (s *Server) routeBIOS(mux *http.ServeMux) {
	attributes := func(settings *BIOSSettings) BIOSSettings {
		s.mu.Lock()
		defer s.mu.Unlock()
		return maps.Clone(*settings)
	}
	serve(mux, biosPath, func() object {
		return object{
			"AttributeRegistry": registryID,
			"Attributes":        attributes(&s.bios.current),
			"@Redfish.Settings": object{"SettingsObject": link(pendingBIOSPath), "SupportedApplyTimes": []string{"OnReset"}},
		}
	})
	serve(mux, pendingBIOSPath, func() object { return object{"Attributes": attributes(&s.bios.pending)} })
	mux.HandleFunc("PATCH "+pendingBIOSPath, s.changeBIOS)

	serveCollection(mux, registriesPath, registryPath)
	serveFixed(mux, registryPath, object{
		"Registry": registryID, "Languages": []string{"en"},
		"Location": []object{{"Language": "en", "Uri": registryPath + "/en"}},
	})
	serveFixed(mux, registryPath+"/en", object{
		"@odata.type": "#AttributeRegistry.v1_3_0.AttributeRegistry",
		"Id":          registryID, "Language": "en", "OwningEntity": Manufacturer, "RegistryVersion": "1.0.0",
		"RegistryEntries": object{"Attributes": biosRegistry},
	})
}

func (s *Server) changeBIOS(w http.ResponseWriter, r *http.Request) {
	var change struct{ Attributes BIOSSettings }
	if !readRequest(w, r, &change) {
		return
	}
	for name, value := range change.Attributes {
		i := slices.IndexFunc(biosRegistry, func(a biosAttribute) bool { return a.Name == name })
		if i < 0 || !biosRegistry[i].takes(value) {
			refuse(w, http.StatusBadRequest, fmt.Sprintf("The BIOS does not take %s for %s", value, name))
			return
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.Copy(s.bios.pending, change.Attributes)
	w.WriteHeader(http.StatusNoContent)
}

func (a biosAttribute) takes(value json.RawMessage) bool {
	var number int
	var text string
	switch {
	case a.ReadOnly:
		return false
	case a.Type == "Boolean":
		return json.Unmarshal(value, new(bool)) == nil
	case a.Type == "Integer":
		return json.Unmarshal(value, &number) == nil && number >= *a.LowerBound && number <= *a.UpperBound
	case json.Unmarshal(value, &text) != nil:
		return false
	case a.Type == "Enumeration":
		return slices.Contains(a.Choices, biosChoice{ValueName: text})
	}
	return a.MaxLength == nil || len(text) <= *a.MaxLength
}

func (s *Server) applyPendingBIOSLocked() {
	if len(s.bios.pending) > 0 && !s.faults.IgnoreBIOSSettings {
		var changes []string
		for _, name := range slices.Sorted(maps.Keys(s.bios.pending)) {
			changes = append(changes, name+"="+string(s.bios.pending[name]))
		}
		maps.Copy(s.bios.current, s.bios.pending)
		s.record.BIOSChanges = append(s.record.BIOSChanges, strings.Join(changes, " "))
	}
	clear(s.bios.pending)
}
