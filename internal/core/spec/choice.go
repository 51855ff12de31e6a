package spec

import (
	"fmt"
	"strings"
)

// BootMode is how the firmware starts the machine.
type BootMode string

// Boot modes, spelled as in Metal3.
const (
	UEFI           BootMode = "UEFI"
	UEFISecureBoot BootMode = "UEFISecureBoot"
	Legacy         BootMode = "legacy"
)

// CleaningMode says how the disks are erased between claims.
type CleaningMode string

// Cleaning modes.
const (
	// CleanAuto is a host's setting, and no kind of erase: it erases in full for a tenant, and wipes metadata for the owner.
	CleanAuto CleaningMode = "auto"
	// CleanMetadata wipes partition tables and file system signatures. The data stays readable on the raw disk.
	CleanMetadata CleaningMode = "metadata"
	// CleanFull overwrites every disk, or has it erase itself securely.
	CleanFull     CleaningMode = "full"
	CleanDisabled CleaningMode = "disabled"
)

// InspectionMode says how a host's hardware is discovered.
type InspectionMode string

// Inspection modes.
const (
	InspectAgent    InspectionMode = "agent"
	InspectFast     InspectionMode = "fast"
	InspectDisabled InspectionMode = "disabled"
)

// RebootMode says whether the operating system is asked to shut down first.
type RebootMode string

// Reboot modes.
const (
	Soft RebootMode = "soft"
	Hard RebootMode = "hard"
)

// ReprovisionMode says how much a reinstall erases.
type ReprovisionMode string

// Reprovision modes.
const (
	ByRebuild  ReprovisionMode = "rebuild"
	ByCleaning ReprovisionMode = "clean"
)

// OneOf returns a parser that accepts the given words in any letter case.
func OneOf[T ~string](choices ...T) func(string) (T, error) {
	return func(text string) (T, error) {
		for _, choice := range choices {
			if strings.EqualFold(strings.TrimSpace(text), string(choice)) {
				return choice, nil
			}
		}
		return "", fmt.Errorf("%q is not one of %q", text, choices)
	}
}

// Fires reports whether a trigger asks for its action. Removing a trigger never does.
func Fires(wanted, recorded string) bool { return wanted != "" && wanted != recorded }

// Capitalise turns a phrase into the start of a sentence.
func Capitalise(text string) string {
	if text == "" || text[0] < 'a' || text[0] > 'z' {
		return text
	}
	return strings.ToUpper(text[:1]) + text[1:]
}
