// Package networkdata is the function network_data. It reads the function's argument, and internal/networkdata writes
// the document.
package networkdata
