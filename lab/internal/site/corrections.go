package site

import (
	"bytes"
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/rootfs"
)

// correction replaces one line of Debian's Ironic 29.
type correction struct{ file, faulty, corrected string }

const pythonPackages = "/usr/lib/python3/dist-packages/"

var corrections = []correction{
	// Every PATCH of a node makes it its own parent: the function in this
	// condition returns the node itself when no parent is named.
	{
		file:      "ironic/api/controllers/v1/node.py",
		faulty:    "rpc_node, patch, 'parent_node'):\n            corrected_values['parent_node'] = parent_node.uuid\n",
		corrected: "rpc_node, patch, 'parent_node'):\n            if parent_node is not rpc_node: corrected_values['parent_node'] = parent_node.uuid\n",
	},
	// The package leaves out a folder that sushy lists before it reads a BIOS
	// registry or a task.
	{
		file:      "sushy/main.py",
		faulty:    ".joinpath(STANDARD_REGISTRY_PATH)\n            .iterdir()\n",
		corrected: ".joinpath(STANDARD_REGISTRY_PATH)\n            .glob('*')\n",
	},
}

// correct shows the sandbox a corrected copy of each file that is faulty.
func correct(sandbox *rootfs.Sandbox) error {
	sandbox.Replacements = map[string]string{}
	for _, c := range corrections {
		source, err := os.ReadFile(filepath.Join(sandbox.Root.Dir, pythonPackages, c.file))
		if err != nil {
			return err
		} else if !bytes.Contains(source, []byte(c.faulty)) {
			continue
		}
		corrected := filepath.Join(sandbox.Dir, "corrected-"+filepath.Base(c.file))
		sandbox.Replacements[pythonPackages+c.file] = corrected
		if err := os.WriteFile(corrected, bytes.Replace(source, []byte(c.faulty), []byte(c.corrected), 1), 0o644); err != nil {
			return err
		}
	}
	return nil
}
