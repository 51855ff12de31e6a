package clouds

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"
)

// entry is a cloud in one file, or in all of them together.
type entry struct {
	// values has the settings under "auth" beside the others.
	values  map[string]string
	regions []region
}

// region is an item of a cloud's "regions": a name, or a name with settings that hold only there.
type region struct {
	name   string
	values map[string]string
}

// file is clouds.yaml, secure.yaml or clouds-public.yaml.
type file struct {
	Clouds   map[string]entry `yaml:"clouds"`
	Profiles map[string]entry `yaml:"public-clouds"`
}

// lastKeyWins reads a repeated key as OpenStack's clients do. Bifrost writes such files.
var lastKeyWins = yaml.Options(yaml.WithV3Defaults(), yaml.WithUniqueKeys(false))

// UnmarshalYAML keeps each value as it is written, so that a password such as 0123 is not read as a number.
func (e *entry) UnmarshalYAML(node *yaml.Node) error {
	var fields map[string]yaml.Node
	if err := node.Load(&fields, lastKeyWins); err != nil {
		return err
	}
	*e = entry{values: map[string]string{}}
	for key, field := range fields {
		// Lists and mappings other than auth and regions hold nothing that is needed here.
		if text := ""; field.Decode(&text) == nil && text != "" {
			e.values[strings.ReplaceAll(key, "-", "_")] = text
		}
	}
	var auth entry
	if field, present := fields["auth"]; present {
		if err := field.Load(&auth, lastKeyWins); err != nil {
			return err
		}
	}
	maps.Copy(e.values, auth.values)
	if field := fields["regions"]; field.ShortTag() == "!!seq" {
		return field.Load(&e.regions, lastKeyWins)
	}
	return nil
}

// UnmarshalYAML takes both forms of a region.
func (r *region) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		r.name = node.Value
		return nil
	}
	var long struct {
		Name   string `yaml:"name"`
		Values entry  `yaml:"values"`
	}
	err := node.Load(&long, lastKeyWins)
	*r = region{long.Name, long.Values.values}
	return err
}

// overlay adds what a file of higher rank says. Its list of regions replaces the earlier choice of one.
func (e *entry) overlay(higher entry) {
	if len(higher.regions) > 0 {
		e.regions = higher.regions
		delete(e.values, "region_name")
	}
	maps.Copy(e.values, higher.values)
}

// inRegion gives the settings for the named region. With no name that is the first one, as in OpenStack's clients.
func (e entry) inRegion(name string) map[string]string {
	values := maps.Clone(e.values)
	if i := slices.IndexFunc(e.regions, func(r region) bool { return name == "" || r.name == name }); i >= 0 {
		name = e.regions[i].name
		maps.Copy(values, e.regions[i].values)
	}
	values["region_name"] = name
	return values
}

// readEntry lays secure.yaml over clouds.yaml, and both over the profile that they name.
func readEntry(name string) (entry, error) {
	folders := searchPath()
	clouds, path, err := readFirst("clouds", os.Getenv("OS_CLIENT_CONFIG_FILE"), folders)
	if err != nil {
		return entry{}, err
	} else if path == "" {
		return entry{}, fmt.Errorf("there is no clouds.yaml in %s; put one there, or set OS_CLIENT_CONFIG_FILE", strings.Join(folders, ", "))
	}
	own, found := clouds.Clouds[name]
	if !found {
		return entry{}, fmt.Errorf("there is no cloud %q in %s, which has: %s", name, path,
			cmp.Or(strings.Join(slices.Sorted(maps.Keys(clouds.Clouds)), ", "), "none"))
	}
	folders = append([]string{filepath.Dir(path)}, folders...)
	secure, _, err := readFirst("secure", os.Getenv("OS_CLIENT_SECURE_FILE"), folders)
	if err != nil {
		return entry{}, err
	}
	merged := entry{values: map[string]string{}}
	if profile := cmp.Or(own.values["profile"], own.values["cloud"]); profile != "" {
		public, _, err := readFirst("clouds-public", "", folders)
		if err != nil {
			return entry{}, err
		}
		merged.overlay(public.Profiles[profile])
	}
	merged.overlay(own)
	merged.overlay(secure.Clouds[name])
	return merged, nil
}

func searchPath() []string {
	folders := []string{"."}
	if config := os.Getenv("XDG_CONFIG_HOME"); config != "" {
		folders = append(folders, filepath.Join(config, "openstack"))
	}
	if home, err := os.UserHomeDir(); err == nil {
		folders = append(folders, filepath.Join(home, ".config", "openstack"))
	}
	return append(folders, "/etc/openstack")
}

// readFirst reads the chosen file, else the first with that name in the folders. The path is empty if there is none.
func readFirst(name, chosen string, folders []string) (content file, path string, err error) {
	if chosen = strings.TrimSpace(chosen); chosen != "" {
		content, err = readFile(chosen)
		return content, chosen, err
	}
	for _, folder := range folders {
		for _, extension := range []string{".yaml", ".yml", ".json"} {
			path = filepath.Join(folder, name+extension)
			if content, err = readFile(path); !errors.Is(err, fs.ErrNotExist) {
				return content, path, err
			}
		}
	}
	return file{}, "", nil
}

var lineNumber = regexp.MustCompile(`line \d+`)

func readFile(path string) (content file, err error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return content, fmt.Errorf("cannot read the cloud's settings: %w", err)
	}
	loader, err := yaml.NewLoader(bytes.NewReader(text), lastKeyWins)
	if err != nil {
		return content, err
	}
	// An empty file has no document, and so no clouds.
	if err := loader.Load(&content); err != nil && !errors.Is(err, io.EOF) {
		// The parser's own message may quote a password.
		return content, fmt.Errorf("cannot read %s: check its YAML near %s. Values that start with a sign such as * need quotes", path,
			cmp.Or(lineNumber.FindString(err.Error()), "the start"))
	}
	return content, nil
}
