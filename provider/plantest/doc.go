// Package plantest asks the provider for plans as Terraform does, with no CLI and no Ironic. Only tests import it.
package plantest
