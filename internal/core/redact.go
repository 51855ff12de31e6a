package core

import (
	"net/url"
	"regexp"
	"strings"
)

// Mask stands for a secret, as it does in Ironic's replies.
const Mask = "******"

var (
	urlCredentials = regexp.MustCompile(`(?i)\b((?:https?|ftp|oci)://)[^/\s?#]*@`)
	// Python's HTTP library quotes a path and query with no scheme before them.
	urlQuery = regexp.MustCompile(`(/[^\s?"']*\?)[^\s"]*[^\s"'.,:;)]`)

	redfishPath   = regexp.MustCompile(`/redfish/v1[^\s"']*`)
	ipmitoolLogin = regexp.MustCompile(`ipmitool -I [^\n"]*`)
)

// RedactURLs removes credentials and queries, which may be signatures, from every URL in the text.
func RedactURLs(text string) string {
	if !strings.ContainsAny(text, "@?") {
		return text
	}
	text = urlCredentials.ReplaceAllString(text, "${1}"+Mask+"@")
	return urlQuery.ReplaceAllString(text, "${1}"+Mask)
}

// hideBMC removes the node's BMC details from text that a tenant will read.
func (n *Node) hideBMC(text string) string {
	if n == nil || text == "" {
		return text
	}
	const standIn = "[BMC]"
	for key, address := range n.DriverInfo {
		if !strings.HasSuffix(key, "_address") || address == "" {
			continue
		}
		pattern := regexp.QuoteMeta(address)
		if u, err := url.Parse(address); err == nil && u.Host != "" {
			pattern = `(\w+://)?` + regexp.QuoteMeta(u.Host) + `\b|host='` + regexp.QuoteMeta(u.Hostname()) + `', port=` + u.Port() + `\d*`
		}
		if quoted, err := regexp.Compile(pattern); err == nil {
			text = quoted.ReplaceAllString(text, standIn)
		}
	}
	text = ipmitoolLogin.ReplaceAllString(text, "ipmitool "+standIn)
	return redfishPath.ReplaceAllString(text, "")
}

// TenantView is the node without its BMC details.
func (n *Node) TenantView() *Node {
	if n == nil {
		return nil
	}
	view := *n
	view.DriverInfo, view.NetworkData = nil, ""
	view.LastError, view.MaintenanceReason = n.hideBMC(n.LastError), n.hideBMC(n.MaintenanceReason)
	if n.Host != nil {
		record := *n.Host
		record.Owned, record.AccessDigest, record.CredentialsVersion = Owned{}, "", ""
		record.Error.Message = n.hideBMC(record.Error.Message)
		record.Preparation, record.Servicing = record.Preparation.tenantView(n), record.Servicing.tenantView(n)
		view.Host = &record
	}
	return &view
}
