package app

import (
	"context"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/claim"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// ImageDigest looks an image up in its checksum list. It needs no Ironic. Each list is read once in a process, so that all
// claims of a plan get the same digest.
func (a *App) ImageDigest(ctx context.Context, image spec.Workload, report *Report) string {
	summary := "The digest of " + image.String() + " is not known"
	check, err := a.images.Check(ctx, step.CheckImage{URL: image.URL, ChecksumURL: image.ChecksumURL()})
	if err != nil {
		report.refuse(summary, spec.Capitalise(err.Error())+".")
		return ""
	}
	digest, problem := claim.ListedDigest(image, check)
	if problem != "" {
		report.refuse(summary, problem)
	}
	return digest
}
