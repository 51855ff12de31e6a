package clouds

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// entry is a cloud's settings, with those under "auth" beside the others.
type entry map[string]string

// file is clouds.yaml, secure.yaml or clouds-public.yaml.
type file struct {
	Clouds   map[string]entry `yaml:"clouds"`
	Profiles map[string]entry `yaml:"public-clouds"`
}

// UnmarshalYAML keeps each value as it is written, so that a password such as 0123 is not read as a number.
func (e *entry) UnmarshalYAML(node *yaml.Node) error {
	var fields map[string]yaml.Node
	if err := node.Decode(&fields); err != nil {
		return err
	}
	*e = entry{}
	for key, field := range fields {
		// Lists and mappings other than auth hold nothing that is needed here.
		if text := ""; field.Decode(&text) == nil && text != "" {
			(*e)[strings.ReplaceAll(key, "-", "_")] = text
		}
	}
	var auth entry
	if field, present := fields["auth"]; present {
		if err := field.Decode(&auth); err != nil {
			return err
		}
	}
	maps.Copy(*e, auth)
	return nil
}

// readEntry lays secure.yaml over clouds.yaml, and both over the profile that they name.
func readEntry(name string) (entry, error) {
	folders := searchPath()
	clouds, path, err := readFirst("clouds", os.Getenv("OS_CLIENT_CONFIG_FILE"), folders)
	if err != nil {
		return nil, err
	} else if path == "" {
		return nil, fmt.Errorf("there is no clouds.yaml in %s; put one there, or set OS_CLIENT_CONFIG_FILE", strings.Join(folders, ", "))
	}
	own, found := clouds.Clouds[name]
	if !found {
		return nil, fmt.Errorf("there is no cloud %q in %s, which has: %s", name, path,
			cmp.Or(strings.Join(slices.Sorted(maps.Keys(clouds.Clouds)), ", "), "none"))
	}
	folders = append([]string{filepath.Dir(path)}, folders...)
	secure, _, err := readFirst("secure", os.Getenv("OS_CLIENT_SECURE_FILE"), folders)
	if err != nil {
		return nil, err
	}
	merged := entry{}
	if profile := cmp.Or(own["profile"], own["cloud"]); profile != "" {
		public, _, err := readFirst("clouds-public", "", folders)
		if err != nil {
			return nil, err
		}
		maps.Copy(merged, public.Profiles[profile])
	}
	maps.Copy(merged, own)
	maps.Copy(merged, secure.Clouds[name])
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
	if err := yaml.Unmarshal(text, &content); err != nil {
		// The parser's own message may quote a password.
		return content, fmt.Errorf("cannot read %s: check its YAML near %s", path,
			cmp.Or(lineNumber.FindString(err.Error()), "values that start with a sign such as *, which need quotes"))
	}
	return content, nil
}
