package claim

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// imageRule gives the reason why an image cannot be installed and what to do about it, or nothing.
type imageRule func() (reason, advice string)

// checkImage stops only for a definite answer. A forecast has none, so no planned value depends on a web server.
func (d decision) checkImage() step.Step {
	workload := d.want.Workload
	question := step.CheckImage{URL: workload.URL, ChecksumURL: workload.ChecksumURL()}
	switch {
	case d.want.SkipImageCheck || workload.URL == "" || workload.URL == spec.Mask:
		return step.Step{}
	case d.Image == nil:
		return step.Ask("check the image", question)
	}
	for _, rule := range d.imageRules() {
		if reason, advice := rule(); reason != "" {
			return step.Refuse("install "+workload.String(), reason, "Nothing was erased or powered off. "+advice+
				" If Ironic sees something else at that URL than this machine does, or is set up to take this image, set precheck = false in image.")
		}
	}
	if question.Hash = spec.AlgorithmOf(d.Image.WantedDigest(workload)); question.Hash != "" && d.Image.CanHash && d.worthHashing() {
		return step.Ask("check the image's digest", question)
	}
	return step.Step{}
}

// imageRules are in the order in which their reasons are most useful.
func (d decision) imageRules() []imageRule {
	switch workload := d.want.Workload; {
	case workload.CustomMethod != "":
		return []imageRule{d.missingFile} // only the custom step knows what it does with the URL
	case workload.Format == spec.LiveISO:
		return []imageRule{d.missingFile, d.deniedFile, d.notAnImage, d.refusedProbe, d.fatalRedirect, d.unknownSize, d.packedImage, d.wrongFormat}
	}
	return []imageRule{
		d.missingFile, d.deniedFile, d.notAnImage, d.refusedProbe, d.fatalRedirect, d.unknownSize, d.packedImage, d.wrongFormat,
		d.unusableDisk, d.exceedsMemory, d.exceedsDisks, d.unlistedImage, d.wrongDigest,
	}
}

// worthHashing reports whether the whole image is read before the install. That costs a download, so it is done only
// where a wrong digest would cost the system on the host, and only by an apply: a plan's checks belong to no run.
func (d decision) worthHashing() bool {
	applying := d.Run.Found != nil
	return applying && d.relation != Unrelated && (d.Node.State.Running() || d.intact()) && d.Node.HasAgent() && d.want.Workload.DeployInterface() == ""
}

func (d decision) wrongDigest() (reason, advice string) {
	if wanted, found := d.Image.WantedDigest(d.want.Workload), d.Image.Digest; wanted != "" && found != "" && wanted != found {
		return fmt.Sprintf("the image's digest is %s, and image.checksum asks for %s", found, wanted),
			"Correct image.checksum, or upload the image again."
	}
	return "", ""
}

func (d decision) missingFile() (reason, advice string) {
	switch {
	case d.Image.Image.Missing != "":
		return "the image's server answers " + d.Image.Image.Missing, "Correct the image's URL."
	case d.Image.Checksums.Missing != "":
		return "the server of the checksum list " + d.want.Workload.Redacted().Checksum + " answers " + d.Image.Checksums.Missing, "Correct image.checksum."
	}
	return "", ""
}

func (d decision) deniedFile() (reason, advice string) {
	switch {
	case d.Image.Image.Denied != "":
		return "the image's server answers " + d.Image.Image.Denied + " to the login or signature in the URL", "It may have expired. Correct the image's URL."
	case d.Image.Checksums.Denied != "":
		return "the server of the checksum list " + d.want.Workload.Redacted().Checksum + " answers " + d.Image.Checksums.Denied +
			" to the login or signature in the URL", "It may have expired. Correct image.checksum."
	}
	return "", ""
}

func (d decision) refusedProbe() (reason, advice string) {
	if status := d.Image.Probe.Refused; status != "" {
		return "the image's server allows a download but answers " + status + " to a HEAD request, which Ironic sends first",
			"A presigned S3 URL is valid for one method only. Serve the image from a URL that allows both GET and HEAD."
	}
	return "", ""
}

func (d decision) fatalRedirect() (reason, advice string) {
	if to := d.Image.Image.MovedTo; to != "" && d.Image.Redirects == step.FailsOnRedirects {
		return "the URL redirects to " + to + ", and Ironic 29 and earlier fail on a redirect", "Give the URL of the file itself as image.url."
	}
	return "", ""
}

// unknownSize applies where Ironic makes room for the file in its cache, or compares its size with the host's memory.
func (d decision) unknownSize() (reason, advice string) {
	cached := d.want.Workload.Format == spec.LiveISO || d.conductorDownloads()
	if d.Image.Probe.NoLength && (cached || d.Image.AsksForSize && d.memoryBytes() > 0) {
		return "the image's server gives no Content-Length in its answer to a HEAD request, and Ironic needs the size",
			"Serve the image as a plain file, with no compression on the way."
	}
	return "", ""
}

func (d decision) unlistedImage() (reason, advice string) {
	workload, list := d.want.Workload.Redacted(), d.Image.Checksums
	switch listed := d.Image.ListedDigests(workload.URL); {
	case list.WebPage && len(listed) == 0:
		return "the checksum list " + workload.Checksum + " is a web page, such as a folder's index or a login form", "Give the URL of the list itself as image.checksum."
	case !list.Whole:
	case len(listed) == 0:
		return fmt.Sprintf("the checksum list %s has no line for %s", workload.Checksum, spec.FileName(workload.URL)),
			"Correct image.url or image.checksum. The line must have the file's name with no folder before it."
	case d.Image.WantedDigest(workload) == "":
		return fmt.Sprintf("the checksum list %s has a digest of type %s, and image.checksum_type is %q", workload.Checksum, spec.AlgorithmOf(listed[0]), workload.ChecksumType),
			"Correct or remove image.checksum_type."
	}
	return "", ""
}

// ListedDigest is the digest that the workload's checksum list has for its image, by the answers of their servers. If there
// is none, it says why and what to do.
func ListedDigest(w spec.Workload, check step.ImageCheck) (digest, problem string) {
	d := decision{want: Spec{Workload: w}, Observed: step.Observed{Image: &check}}
	for _, rule := range []imageRule{d.missingFile, d.deniedFile, d.unlistedImage} {
		if reason, advice := rule(); reason != "" {
			return "", spec.Capitalise(reason) + ". " + strings.ReplaceAll(advice, "image.", "")
		}
	}
	if digest = check.WantedDigest(w); digest == "" {
		return "", "The checksum list " + w.Redacted().Checksum + " cannot be read from this machine: " +
			cmp.Or(check.Checksums.NoAnswer, "it is longer than 1 MiB") + ". Check that the machine that runs the plan can download it."
	}
	return digest, ""
}

func (d decision) imageDoubts() (doubts []Doubt) {
	if d.Image == nil || d.checkImage().Failed() || d.want.Workload.CustomMethod != "" {
		return nil
	}
	workload, check := d.want.Workload.Redacted(), d.Image
	if to := check.Image.MovedTo; to != "" && check.Redirects != step.FollowsRedirects {
		doubts = append(doubts, Doubt{"the image's URL redirects", workload.URL + " redirects to " + to + ". This Ironic is older than 38, " +
			"and may fail on that. To be safe, give the URL of the file itself."})
	}
	if check.NotHashed != "" {
		doubts = append(doubts, Doubt{"the image's digest was not checked beforehand", "Reading " + workload.URL + " from this machine failed: " +
			check.NotHashed + ". The check was left to Ironic's agent, which makes it when the old system may already be gone."})
	}
	if why := check.Image.NoAnswer; why != "" && d.relation != Unrelated && d.record.Installed != nil && !d.rebuilding() {
		doubts = append(doubts, Doubt{"the image cannot be checked from this machine", "Asking for " + workload.URL + " failed: " + why +
			". A clean reinstall erases the disks before Ironic asks for the image, so make sure that Ironic can download it."})
	}
	// The agent looks the name up itself only if the list could not be read from here. It takes the name for a regular expression.
	if name := spec.FileName(workload.URL); strings.Contains(name, "+") && workload.ChecksumURL() != "" && !check.Checksums.Whole {
		doubts = append(doubts, Doubt{"the image's name has a \"+\"", "The checksum list cannot be read from this machine, and Ironic's agent " +
			"does not find a name such as " + name + " in a list. Give the digest itself as image.checksum."})
	}
	return doubts
}
