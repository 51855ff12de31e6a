package provider

import (
	"encoding/json"
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

var newSnapshot = flag.String("snapshot", "", "first record the schema as that of this version")

const snapshotFolder = "testdata/schemas"

// outline has all that a configuration can rely on, as "use type" by path: "resource.baremetal_host.bmc.address"
// is "required String".
type outline map[string]string

func (o outline) add(path, use string, kind any) {
	o[path] = use + " " + strings.ReplaceAll(fmt.Sprint(kind), "tftypes.", "")
}

func (o outline) addSchemas(kind string, schemas map[string]*tfprotov6.Schema) {
	for name, schema := range schemas {
		o.add(kind+"."+name, "optional", "block")
		o.addAttributes(kind+"."+name, schema.Block.Attributes)
	}
}

func (o outline) addAttributes(parent string, attributes []*tfprotov6.SchemaAttribute) {
	for _, attribute := range attributes {
		path, use := parent+"."+attribute.Name, "computed"
		if attribute.Required || attribute.Optional {
			use = need(attribute.Required)
		}
		if nested := attribute.NestedType; nested != nil {
			o.add(path, use, nested.Nesting)
			o.addAttributes(path, nested.Attributes)
		} else {
			o.add(path, use, attribute.Type)
		}
	}
}

func need(required bool) string {
	if required {
		return "required"
	}
	return "optional"
}

func currentOutline(t *testing.T) outline {
	server := providerserver.NewProtocol6(New("test")())()
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	require.NoError(t, err)
	identities, err := server.GetResourceIdentitySchemas(t.Context(), &tfprotov6.GetResourceIdentitySchemasRequest{})
	require.NoError(t, err)
	require.Empty(t, append(schemas.Diagnostics, identities.Diagnostics...))

	o := outline{}
	o.addSchemas("provider", map[string]*tfprotov6.Schema{"baremetal": schemas.Provider})
	o.addSchemas("resource", schemas.ResourceSchemas)
	o.addSchemas("data", schemas.DataSourceSchemas)
	o.addSchemas("list", schemas.ListResourceSchemas)
	for name, action := range schemas.ActionSchemas {
		o.addSchemas("action", map[string]*tfprotov6.Schema{name: action.Schema})
	}
	for name, identity := range identities.IdentitySchemas {
		o.add("identity."+name, "optional", "block")
		for _, attribute := range identity.IdentityAttributes {
			o.add("identity."+name+"."+attribute.Name, need(attribute.RequiredForImport), attribute.Type)
		}
	}
	for name, function := range schemas.Functions {
		o.add("function."+name, "optional", function.Return.Type)
		for i, parameter := range function.Parameters {
			o.add(fmt.Sprintf("function.%s.%d", name, i), "required", parameter.Type)
		}
	}
	return o
}

// breaks lists the changes since an earlier outline that can make a working configuration fail.
func (o outline) breaks(earlier outline) (problems []string) {
	for _, path := range slices.Sorted(maps.Keys(earlier)) {
		oldUse, oldType, _ := strings.Cut(earlier[path], " ")
		switch use, kind, _ := strings.Cut(o[path], " "); {
		case use == "":
			problems = append(problems, path+" was removed")
		case kind != oldType:
			problems = append(problems, path+" changed from "+oldType+" to "+kind)
		case use != oldUse && use != "optional":
			problems = append(problems, path+" became "+use)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(o)) {
		parent := path[:strings.LastIndex(path, ".")]
		if earlier[path] == "" && earlier[parent] != "" && strings.HasPrefix(o[path], "required") {
			problems = append(problems, path+" is new and required")
		}
	}
	return problems
}

func TestSchemaKeepsWhatEarlierVersionsHad(t *testing.T) {
	current := currentOutline(t)
	if *newSnapshot != "" {
		encoded, err := json.MarshalIndent(current, "", "  ")
		require.NoError(t, err)
		require.NoError(t, os.MkdirAll(snapshotFolder, 0o755))
		require.NoError(t, os.WriteFile(filepath.Join(snapshotFolder, *newSnapshot+".json"), append(encoded, '\n'), 0o644))
	}
	files, err := filepath.Glob(snapshotFolder + "/*.json")
	require.NoError(t, err)
	require.NotEmpty(t, files)
	for _, file := range files {
		encoded, err := os.ReadFile(file)
		require.NoError(t, err)
		var earlier outline
		require.NoError(t, json.Unmarshal(encoded, &earlier))
		assert.Empty(t, current.breaks(earlier), "since %s", file)
	}
}

func TestBreakingSchemaChangesAreFound(t *testing.T) {
	const host = "resource.baremetal_host."
	earlier, later := currentOutline(t), currentOutline(t)
	later[host+"name"], later[host+"rack"], later[host+"rack.row"] = "optional String", "optional SINGLE", "required String"
	assert.Empty(t, later.breaks(earlier))

	delete(later, host+"bmc.username")
	later[host+"description"], later[host+"labels"] = "required String", "optional List[String]"
	later[host+"online"], later[host+"bmc.port"] = "computed Bool", "required Number"
	assert.Equal(t, []string{
		host + "bmc.username was removed", host + "description became required", host + "labels changed from Map[String] to List[String]",
		host + "online became computed", host + "bmc.port is new and required",
	}, later.breaks(earlier))
}
