package spec

import "regexp"

const tagPrefix = "#baremetal/"

var imageTag = regexp.MustCompile(tagPrefix + `[0-9a-f]{16}`)

// TagImageURL ends an image's URL with a fragment that stands for its content. No client sends a fragment to the server.
//
// Ironic's cache knows an image by its whole URL, and checks no digest when it finds one there. With the tag, new content
// at an old URL is downloaded. Ironic also gives the agent all that follows the last slash as the image's name, which
// the agent uses as a file name and quotes in errors. With the tag, that name is short and holds no signature.
func TagImageURL(address, content string) string {
	return withoutImageTags(address) + tagPrefix + ShortDigest(content)
}

func withoutImageTags(text string) string { return imageTag.ReplaceAllString(text, "") }
