// Package rescue decides how a machine boots a rescue system in place of its own, and its own again afterwards. It
// writes no disk.
package rescue
