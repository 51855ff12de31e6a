package node

// ConductorDownloads reports whether the node is set to get its images through Ironic's conductor, which unpacks and
// converts them. Ironic's configuration can set that for all nodes, and its API does not show it.
func (n *Node) ConductorDownloads() bool { return n.DriverInfo["image_download_source"] == "local" }
