package spec

import (
	"regexp"
	"strings"
)

// Mask stands for a secret, as it does in Ironic's replies.
const Mask = "******"

var (
	urlCredentials = regexp.MustCompile(`(?i)\b((?:https?|ftp|oci)://)[^/\s?#]*@`)
	// Python's HTTP library quotes a path and query with no scheme before them.
	urlQuery = regexp.MustCompile(`(/[^\s?"']*\?)[^\s"]*[^\s"'.,:;)]`)

	// RedfishPath matches the path on a BMC in one of Ironic's errors.
	RedfishPath = regexp.MustCompile(`/redfish/v1[^\s"']*`)
	// IpmitoolLogin matches a command line with a BMC's address and user.
	IpmitoolLogin = regexp.MustCompile(`ipmitool -I [^\n"]*`)
)

// RedactURLs removes credentials and queries, which may be signatures, from every URL in the text.
func RedactURLs(text string) string {
	if !strings.ContainsAny(text, "@?") {
		return text
	}
	text = urlCredentials.ReplaceAllString(text, "${1}"+Mask+"@")
	return urlQuery.ReplaceAllString(text, "${1}"+Mask)
}
