package claim

import (
	"fmt"
	"strconv"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// The rules in this file judge an image by its first bytes and its size, as Ironic and its agent do at their defaults.

// imageFile is zero if the server has not sent the image.
func (d decision) imageFile() spec.ImageFile {
	if !d.Image.Image.Found {
		return spec.ImageFile{}
	}
	return spec.InspectImage(d.Image.Image.Head)
}

// conductorDownloads reports whether the image reaches the host through Ironic's conductor. Until the claim has a
// host, it is enough that one host gets its images that way.
func (d decision) conductorDownloads() bool {
	if d.relation == Unrelated {
		return d.Image.ConductorDownloads
	}
	return d.Node.ConductorDownloads()
}

// memoryBytes is the memory of the claim's host. It is zero if that is not known, or if the claim has no host yet.
func (d decision) memoryBytes() int64 {
	if d.relation == Unrelated {
		return 0
	}
	mebibytes, _ := strconv.ParseInt(d.Node.Properties["memory_mb"], 10, 64) // zero stands for unknown
	return mebibytes << 20
}

func (d decision) notAnImage() (reason, advice string) {
	switch image := d.Image.Image; {
	case image.WebPage:
		return "the URL leads to a web page, such as a folder's index or a login form", "Give the URL of the file itself as image.url."
	case image.Whole && len(image.Head) == 0:
		return "the file is empty", "Upload the image again, or correct image.url."
	}
	return "", ""
}

func (d decision) packedImage() (reason, advice string) {
	const unpack = "Unpack it, and give the URL and checksum of the result."
	switch archive := d.imageFile().Archive; {
	case archive == "":
		return "", ""
	case archive != spec.Zstandard || !d.Image.UnpacksZstandard:
		return fmt.Sprintf("the file is packed with %s, which this Ironic does not unpack", archive), unpack
	case d.want.Workload.Format == spec.LiveISO || d.conductorDownloads():
		return "", ""
	}
	return "the file is packed with Zstandard, which Ironic unpacks only if its conductor downloads the image",
		unpack + " Or have the operator set image_download_source = \"local\" in the host's ironic.driver_info."
}

func (d decision) wrongFormat() (reason, advice string) {
	declared, found := d.want.Workload.Format, d.imageFile().Format
	switch {
	case declared == "" || found == "" || found == declared:
	case found != spec.RawImage:
		return fmt.Sprintf("the file is a %s image, and image.format is %q", found, declared), "Correct image.format or image.url."
	case declared != spec.LiveISO:
		return fmt.Sprintf("image.format is %q, and the file does not begin as such an image does", declared), "Correct image.format or image.url."
	}
	return "", ""
}

func (d decision) unusableDisk() (reason, advice string) {
	const convert = "Convert it with qemu-img convert -O qcow2, and give the URL and checksum of the result."
	switch file := d.imageFile(); {
	case file.Format == "":
	case file.Format != spec.RawImage && file.Format != spec.QCOW2Image:
		return fmt.Sprintf("the file is a %s image, which Ironic and its agent refuse unless their permitted_image_formats has that format", file.Format), convert
	case file.NeedsOtherFile:
		return "the qcow2 image refers to a backing file or a data file, which Ironic refuses", convert
	case file.ISO && (!file.Partitioned || d.want.Workload.Format != spec.RawImage && !d.conductorDownloads()):
		return "the file is an ISO image, which Ironic's agent does not take for a disk",
			"To boot it, set image.format = \"live-iso\". To write a hybrid ISO to the disk, set image.format = \"raw\"."
	case file.Format == spec.RawImage && !file.Partitioned:
		return "the file is in no known image format and has no partition table, so a disk with it would not boot",
			"Give the URL of an image of a whole disk as image.url."
	}
	return "", ""
}

// exceedsMemory applies to an image that the agent keeps in its ramdisk. It streams only one that is declared as raw.
func (d decision) exceedsMemory() (reason, advice string) {
	size, memory := d.Image.Image.Size, d.memoryBytes()
	if memory == 0 || size <= memory || d.want.Workload.Format == spec.RawImage || d.conductorDownloads() {
		return "", ""
	}
	return fmt.Sprintf("the image has %d MiB, and must fit into the host's %d MiB of memory", size>>20, memory>>20),
		"Give a raw image and set image.format = \"raw\", which is written with no copy in memory."
}

// exceedsDisks leaves out a host with RAID, whose volumes may be larger than any disk that inspection saw.
func (d decision) exceedsDisks() (reason, advice string) {
	if d.relation == Unrelated {
		return "", ""
	}
	n, file := d.Node, d.imageFile()
	hardware, hasRAID := n.HostRecord().Hardware, n.HasSoftwareRAID || n.RAIDVolumes != nil && *n.RAIDVolumes > 0
	if hardware == nil || hasRAID {
		return "", ""
	}
	needed, largest := file.DiskBytes, uint64(0)
	if file.Format == spec.RawImage {
		needed = uint64(d.Image.Image.Size)
	}
	for _, disk := range d.possibleRootDisks() {
		largest = max(largest, uint64(disk.SizeBytes))
	}
	if largest == 0 || needed <= largest {
		return "", ""
	}
	return fmt.Sprintf("the image needs a disk of %d MiB, and the host's root disk has at most %d MiB", needed>>20, largest>>20),
		"Give a smaller image, choose a larger disk with root_device_hints, or have the host inspected again if its disks have changed."
}
