package acceptance

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/tools"
)

const examplesFolder = "../../examples"

// offline is a workspace for commands that need no Ironic.
func offline(t *testing.T, program string) *workspace {
	cli, err := build.CLI(t.Context(), program)
	require.NoError(t, err)
	return &workspace{t: t, cli: cli, dir: t.TempDir()}
}

// exampleFolders lists every folder with a configuration in it.
func exampleFolders(t *testing.T) (folders []string) {
	require.NoError(t, fs.WalkDir(os.DirFS(examplesFolder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Name() == ".terraform" {
			return fs.SkipDir
		}
		if (strings.HasSuffix(path, ".tf") || strings.HasSuffix(path, ".tfquery.hcl")) && !slices.Contains(folders, filepath.Dir(path)) {
			folders = append(folders, filepath.Dir(path))
		}
		return err
	}))
	return folders
}

// copyExample leaves out the state and the providers of anybody who has tried the example in place.
func (s *workspace) copyExample(folder string) (text string) {
	entries, err := os.ReadDir(filepath.Join(examplesFolder, folder))
	require.NoError(s.t, err)
	for _, entry := range entries {
		if name := entry.Name(); !entry.IsDir() && !strings.HasPrefix(name, ".") && !strings.Contains(name, ".tfstate") {
			content, err := os.ReadFile(filepath.Join(examplesFolder, folder, name))
			require.NoError(s.t, err)
			s.writeFile(name, string(content))
			text += string(content)
		}
	}
	return text
}

var importCommand = regexp.MustCompile(`(?m)^(?:terraform|tofu) import '?(\w+)\.([\w-]+)`)

// An example must stand alone, but for the provider's requirement and its block.
func TestEveryExampleIsValid(t *testing.T) {
	t.Parallel()
	folders := exampleFolders(t)
	require.Contains(t, folders, "resources/baremetal_host")
	for _, folder := range folders {
		t.Run(folder, func(t *testing.T) {
			s := offline(t, tools.RecentTerraform)
			text := s.copyExample(folder)
			if !strings.Contains(text, "required_providers") {
				s.writeFile("requirements.tf", requiredProviders)
			}
			arguments := []string{"validate"}
			if strings.Contains(text, `list "`) {
				s.writeFile("provider.tf", `provider "baremetal" {}`)
				arguments = append(arguments, "-query")
			}
			s.expect(0, arguments...)
			for _, command := range importCommand.FindAllStringSubmatch(text, -1) {
				assert.Contains(t, text, `resource "`+command[1]+`" "`+command[2]+`"`, "import.sh names no resource of the example")
			}
		})
	}

	s := offline(t, tools.RecentTerraform)
	s.dir = examplesFolder
	s.expect(0, "fmt", "-check", "-recursive")
}
