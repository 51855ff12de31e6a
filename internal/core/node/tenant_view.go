package node

import (
	"net/url"
	"regexp"
	"strings"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// HideBMC removes the node's BMC details from text that a tenant will read.
func (n *Node) HideBMC(text string) string {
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
	text = spec.IpmitoolLogin.ReplaceAllString(text, "ipmitool "+standIn)
	return spec.RedfishPath.ReplaceAllString(text, "")
}

// TenantView is the node without its BMC details.
func (n *Node) TenantView() *Node {
	if n == nil {
		return nil
	}
	view := *n
	view.DriverInfo, view.NetworkData = nil, ""
	view.LastError, view.MaintenanceReason = n.HideBMC(n.LastError), n.HideBMC(n.MaintenanceReason)
	if n.Host != nil {
		record := *n.Host
		record.Owned, record.AccessDigest, record.CredentialsVersion = Owned{}, "", ""
		record.Error.Message = n.HideBMC(record.Error.Message)
		record.Preparation, record.Servicing = record.Preparation.tenantView(n), record.Servicing.TenantView(n)
		view.Host = &record
	}
	return &view
}
