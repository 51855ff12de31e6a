package sim

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// recordedBIOS has a recording's settings, and the registry that describes them if the recording has it.
type recordedBIOS struct {
	AttributeRegistry string
	Attributes        BIOSSettings
	Settings          pendingSettings `json:"@Redfish.Settings"`
	registry          recordedRegistry
}

type recordedRegistry struct {
	Attributes   []biosAttribute
	Dependencies []struct{ Dependency biosDependency }
}

// biosDependency gives a property of one setting a value, while conditions on other settings hold.
type biosDependency struct {
	MapToAttribute, MapToProperty string
	MapToValue                    json.RawMessage
	MapFrom                       []struct {
		MapFromAttribute, MapFromCondition, MapTerms string
		MapFromValue                                 json.RawMessage
	}
}

func (r *Recording) readBIOS(registries reference) recordedBIOS {
	bios := recorded[recordedBIOS](r, r.system.Bios)
	type registryFile struct {
		ID       string `json:"Id"`
		Location []struct{ URI string }
	}
	for _, file := range members[registryFile](r, registries) {
		if len(file.Location) == 0 || !strings.Contains(strings.ToLower(file.ID), "bios") {
			continue
		}
		found := recorded[struct{ RegistryEntries recordedRegistry }](r, reference{file.Location[0].URI}).RegistryEntries
		if len(found.Attributes) > 0 {
			bios.registry = found
		}
	}
	return bios
}

func (b recordedBIOS) settings() BIOSSettings {
	settings := BIOSSettings{}
	maps.Copy(settings, b.Attributes)
	return settings
}

func (p *replay) routeBIOS() {
	s := p.server
	show := func(settings *BIOSSettings) func(object) {
		return func(resource object) {
			s.mu.Lock()
			defer s.mu.Unlock()
			resource["Attributes"] = maps.Clone(*settings)
		}
	}
	pending := p.bios.Settings.SettingsObject.Path
	p.overlay(pending, show(&s.bios.pending))
	p.overlay(p.system.Bios.Path, show(&s.bios.current))
	p.handle(http.MethodPatch, cmp.Or(pending, p.system.Bios.Path), p.changeBIOS)
}

func (p *replay) changeBIOS(w http.ResponseWriter, r *http.Request) {
	var change struct{ Attributes BIOSSettings }
	if !readRequest(w, r, &change) {
		return
	}
	s := p.server
	s.mu.Lock()
	defer s.mu.Unlock()
	after := maps.Clone(s.bios.current)
	maps.Copy(after, s.bios.pending)
	maps.Copy(after, change.Attributes)
	for _, name := range slices.Sorted(maps.Keys(change.Attributes)) {
		if problem := p.bios.refusal(name, after); problem != "" {
			refuse(w, http.StatusBadRequest, problem)
			return
		}
	}
	maps.Copy(s.bios.pending, change.Attributes)
	w.WriteHeader(http.StatusNoContent)
}

// refusal says why the BIOS does not take a setting's new value, or is empty. after has all settings as they would be.
// The words are those of Redfish's Base message registry, which BMCs use.
func (b recordedBIOS) refusal(name string, after BIOSSettings) string {
	first, known := b.Attributes[name]
	var described biosAttribute
	if i := slices.IndexFunc(b.registry.Attributes, func(a biosAttribute) bool { return a.Name == name }); i >= 0 {
		described = b.registry.Attributes[i]
	}
	switch value := after[name]; {
	case !known:
		return fmt.Sprintf("The property %s is not in the list of valid properties for the resource.", name)
	case jsonType(first) != "null" && jsonType(first) != jsonType(value):
		return fmt.Sprintf("The value %s for the property %s is of a different type than the property can accept.", value, name)
	case b.registry.isReadOnly(described, after):
		return fmt.Sprintf("The property %s is a read only property and cannot be assigned a value.", name)
	case len(described.Choices) > 0 && !described.offers(value):
		return fmt.Sprintf("The value %s for the property %s is not in the list of acceptable values.", value, name)
	}
	return ""
}

// offers reports whether the value is among the setting's choices. Supermicro goes by their display names.
func (a biosAttribute) offers(value json.RawMessage) bool {
	var text string
	return json.Unmarshal(value, &text) == nil && slices.ContainsFunc(a.Choices, func(c biosChoice) bool {
		return text == c.ValueName || text != "" && text == c.ValueDisplayName
	})
}

func jsonType(value json.RawMessage) string {
	switch {
	case bytes.HasPrefix(value, []byte(`"`)):
		return "string"
	case string(value) == "true", string(value) == "false":
		return "boolean"
	case string(value) == "null":
		return "null"
	}
	return "number"
}

// isReadOnly goes by the dependencies that lock a setting, if it has any. The setting's own flag then only says how they
// stood when the recording was made.
func (r recordedRegistry) isReadOnly(attribute biosAttribute, settings BIOSSettings) bool {
	readOnly := attribute.ReadOnly
	for _, entry := range r.Dependencies {
		if d := entry.Dependency; d.MapToAttribute == attribute.Name && d.MapToProperty == "ReadOnly" && string(d.MapToValue) == "true" {
			if readOnly = d.holds(settings); readOnly {
				break
			}
		}
	}
	return readOnly
}

// holds compares only for equality. A condition of another kind counts as not met.
func (d biosDependency) holds(settings BIOSSettings) (holds bool) {
	for i, condition := range d.MapFrom {
		equal := bytes.Equal(settings[condition.MapFromAttribute], condition.MapFromValue)
		met := condition.MapFromCondition == "EQU" && equal || condition.MapFromCondition == "NEQ" && !equal
		if i > 0 && condition.MapTerms == "AND" {
			holds = holds && met
		} else {
			holds = holds || met
		}
	}
	return holds
}
