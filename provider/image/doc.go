// Package image is the data source baremetal_image.
package image
