// Package dataimage is the resource baremetal_data_image.
package dataimage
