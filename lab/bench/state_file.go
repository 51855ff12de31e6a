package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const stateFile = "terraform.tfstate"

// storedState is a state file with one resource block.
type storedState struct {
	Version          int    `json:"version"`
	TerraformVersion string `json:"terraform_version"`
	Serial           int    `json:"serial"`
	Lineage          string `json:"lineage"`
	Resources        [1]struct {
		Mode      string           `json:"mode"`
		Type      string           `json:"type"`
		Name      string           `json:"name"`
		Provider  string           `json:"provider"`
		Instances []storedInstance `json:"instances"`
	} `json:"resources"`
}

type storedInstance struct {
	Index           int             `json:"index_key"`
	SchemaVersion   int             `json:"schema_version"`
	Attributes      json.RawMessage `json:"attributes"`
	Sensitive       json.RawMessage `json:"sensitive_attributes,omitempty"`
	IdentityVersion *int            `json:"identity_schema_version,omitempty"`
	Identity        json.RawMessage `json:"identity,omitempty"`
	Private         []byte          `json:"private"`
}

// copyFrom writes the state that enrolling or claiming the copies of a host would have left. An empty plan proves it.
func (s state) copyFrom(source state, o original, count int) error {
	var stored storedState
	content, err := os.ReadFile(filepath.Join(source.dir, stateFile))
	if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	if err != nil {
		return err
	}
	var copies []storedInstance
	for _, instance := range stored.Resources[0].Instances {
		if !strings.Contains(string(instance.Attributes), o.node.UUID) {
			continue
		}
		for i := range count {
			copied, err := instance.copy(i, replacer(o.replacements(ownSite, i)))
			if err != nil {
				return err
			}
			copies = append(copies, copied)
		}
	}
	if len(copies) != count {
		return fmt.Errorf("state %s lacks node %s", source.name, o.node.UUID)
	}
	stored.Resources[0].Instances = copies
	if content, err = json.Marshal(stored); err != nil {
		return err
	}
	return s.write(stateFile, content)
}

func (i storedInstance) copy(index int, replacer *strings.Replacer) (_ storedInstance, err error) {
	replace := func(text []byte) []byte { return []byte(replacer.Replace(string(text))) }
	var private map[string][]byte
	if err := json.Unmarshal(i.Private, &private); err != nil {
		return i, err
	}
	for key, text := range private {
		private[key] = replace(text)
	}
	i.Index, i.Attributes, i.Identity = index, replace(i.Attributes), replace(i.Identity)
	i.Private, err = json.Marshal(private)
	return i, err
}

// privateKilobytes is the size of the first instance's private state, as the file has it.
func (s state) privateKilobytes() (float64, error) {
	var stored storedState
	content, err := os.ReadFile(filepath.Join(s.dir, stateFile))
	if err == nil {
		err = json.Unmarshal(content, &stored)
	}
	if err != nil {
		return 0, err
	}
	return float64(len(stored.Resources[0].Instances[0].Private)) * 4 / 3 / 1000, nil
}
