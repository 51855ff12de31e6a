package site

import (
	"os"
	"path/filepath"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/ironicd"
)

const policyFile = "policy.yaml"

// copyPolicy puts the policy file where the sandbox can read it.
func (s *Site) copyPolicy() error {
	if s.options.PolicyFile == "" {
		return nil
	}
	rules, err := os.ReadFile(s.options.PolicyFile)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(s.Dir, policyFile), rules, 0o644)
}

func (s *Site) policyConfig() Config {
	if s.options.PolicyFile == "" {
		return nil
	}
	return Config{"oslo_policy": {"policy_file": ironicd.InSandbox(policyFile)}}
}
