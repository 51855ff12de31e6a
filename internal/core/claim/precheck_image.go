package claim

import (
	"fmt"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

// checkImage stops only for a definite answer. A forecast has none, so no planned value depends on a web server.
func (d decision) checkImage() step.Step {
	workload := d.want.Workload
	switch {
	case d.want.SkipImageCheck || workload.URL == "":
		return step.Step{}
	case d.Image == nil:
		return step.Ask("check the image", step.CheckImage{URL: workload.URL, ChecksumURL: workload.ChecksumURL()})
	}
	for _, check := range []func() (reason, advice string){d.missingFile, d.fatalRedirect, d.wrongFormat, d.unlistedImage} {
		if reason, advice := check(); reason != "" {
			return step.Refuse("install "+workload.String(), reason, "Nothing was erased or powered off. "+advice+
				" If Ironic sees something else at that URL than this machine does, set precheck = false in image.")
		}
	}
	return step.Step{}
}

func (d decision) missingFile() (reason, advice string) {
	switch {
	case d.Image.Image.Missing != "":
		return "the image's server answers " + d.Image.Image.Missing, "Correct image.url."
	case d.Image.Checksums.Missing != "":
		return "the server of the checksum list " + d.want.Workload.Redacted().Checksum + " answers " + d.Image.Checksums.Missing, "Correct image.checksum."
	}
	return "", ""
}

// fatalRedirect leaves out a live ISO, which Ironic may pass to the BMC unread, and a custom deploy, whose URL it never reads.
func (d decision) fatalRedirect() (reason, advice string) {
	if to := d.Image.Image.MovedTo; to != "" && d.Image.Redirects == step.FailsOnRedirects && d.want.Workload.DeployInterface() == "" {
		return "the URL redirects to " + to + ", and Ironic 29 and earlier fail on a redirect", "Give the URL of the file itself as image.url."
	}
	return "", ""
}

func (d decision) wrongFormat() (reason, advice string) {
	declared, found := d.want.Workload.Format, spec.FormatOf(d.Image.Image.Head)
	switch {
	case declared == "" || found == "" || found == declared || d.want.Workload.CustomMethod != "":
	case found != spec.RawImage:
		return fmt.Sprintf("the file is a %s image, and image.format is %q", found, declared), "Correct image.format or image.url."
	case declared != spec.LiveISO:
		return fmt.Sprintf("image.format is %q, and the file does not begin as such an image does", declared),
			"Correct image.format or image.url. A compressed image must be unpacked first."
	}
	return "", ""
}

// listedAs is what the checksum list has for the file at this URL.
func (d decision) listedAs(address string) spec.ChecksumType {
	if address == "" {
		return ""
	}
	return spec.ListedAlgorithm(string(d.Image.Checksums.Head), spec.FileName(address))
}

func (d decision) unlistedImage() (reason, advice string) {
	workload, list := d.want.Workload.Redacted(), d.Image.Checksums
	listed := d.listedAs(workload.URL)
	switch stated := workload.Algorithm(); {
	case !list.Whole:
	case listed == "" && d.listedAs(d.Image.Image.MovedTo) == "":
		return fmt.Sprintf("the checksum list %s has no line for %s", workload.Checksum, spec.FileName(workload.URL)),
			"Correct image.url or image.checksum. The line must have the file's name with no folder before it."
	case listed != "" && stated != "" && stated != "md5" && listed != stated: // Ironic is told no algorithm for MD5
		return fmt.Sprintf("the checksum list %s has a digest of type %s, and image.checksum_type is %q", workload.Checksum, listed, stated),
			"Correct or remove image.checksum_type."
	}
	return "", ""
}

func (d decision) imageDoubts() (doubts []Doubt) {
	if d.Image == nil || d.checkImage().Failed() {
		return nil
	}
	workload, to := d.want.Workload.Redacted(), d.Image.Image.MovedTo
	switch {
	case to == "" || workload.CustomMethod != "":
	case d.Image.Redirects != step.FollowsRedirects:
		doubts = append(doubts, Doubt{"the image's URL redirects", workload.URL + " redirects to " + to + ". This Ironic is older than 38, " +
			"and may fail on that. To be safe, give the URL of the file itself."})
	case d.Image.Checksums.Whole && d.listedAs(to) == "":
		doubts = append(doubts, Doubt{"the image's URL redirects to another file name", "At its defaults Ironic looks for " + spec.FileName(to) +
			" in the checksum list, which lacks that name. Give the digest itself as image.checksum."})
	}
	const page = " is a web page, such as a folder's index or a login form. If Ironic gets the same, the install fails after the " +
		"machine is powered off, and may have written to the disk by then."
	if d.Image.Image.WebPage {
		doubts = append(doubts, Doubt{"the image's URL leads to a web page", workload.URL + page})
	}
	if d.Image.Checksums.WebPage {
		doubts = append(doubts, Doubt{"the checksum's URL leads to a web page", workload.Checksum + page})
	}
	// Ironic and its agent put the name into a regular expression as it is.
	if name := spec.FileName(workload.URL); strings.Contains(name, "+") && strings.Contains(string(d.Image.Checksums.Head), name) {
		doubts = append(doubts, Doubt{"the image's name has a \"+\"", "Ironic's agent does not find a name such as " + name +
			" in a checksum list. Give the digest itself as image.checksum."})
	}
	return doubts
}
