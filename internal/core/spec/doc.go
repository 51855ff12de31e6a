// Package spec has the values that users write, with their parsers and checks: ids, images, hints, selectors, RAID and
// firmware. Code belongs here if it needs no node.
package spec
