package main

import (
	"errors"
	"fmt"
	"slices"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/qemu"
)

func equal[T comparable](what string, got, want T) error {
	if got != want {
		return fmt.Errorf("%s: got %v, want %v", what, got, want)
	}
	return nil
}

func contains[T comparable](what string, got []T, want T) error {
	if !slices.Contains(got, want) {
		return fmt.Errorf("%s: got %v, which lacks %v", what, got, want)
	}
	return nil
}

func sameElements[T comparable](what string, got []T, want ...T) error {
	problems := []error{equal("the number of "+what, len(got), len(want))}
	for _, element := range want {
		problems = append(problems, contains(what, got, element))
	}
	return errors.Join(problems...)
}

func partitioned(disk qemu.Disk, want bool) error {
	got, err := disk.Partitioned()
	if err != nil {
		return err
	}
	return equal(disk.Serial+" has a partition table", got, want)
}
