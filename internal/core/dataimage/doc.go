// Package dataimage decides the steps of a baremetal_data_image: putting an ISO into the virtual CD drive of a host,
// and taking it out.
package dataimage
