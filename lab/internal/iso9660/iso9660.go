// Package iso9660 writes empty CD images and reads files from config drives: as
// much of ECMA-119 and its Joliet extension as the lab needs.
package iso9660

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode/utf16"
)

const (
	sectorSize      = 2048
	firstDescriptor = 16
	signature       = "CD001"

	primaryDescriptor = 1
	jolietDescriptor  = 2
	lastDescriptor    = 255

	// Offsets in a volume descriptor.
	rootRecordOffset  = 156
	applicationOffset = 574
	applicationLength = 128

	// Offsets in a directory record.
	extentOffset     = 2
	sizeOffset       = 10
	nameLengthOffset = 32
	nameOffset       = 33
)

// Empty returns a valid image with no files and the given application identifier.
func Empty(application string) []byte {
	// Image inspectors read well past the descriptors, hence the spare sectors.
	const littlePathTable, bigPathTable, rootDirectory, sectors = 18, 19, 20, 512
	const pathTableSize = 10
	image := make([]byte, sectors*sectorSize)
	sector := func(n int) []byte { return image[n*sectorSize:] }

	primary := sector(firstDescriptor)
	copy(primary, "\x01"+signature+"\x01")
	copy(primary[8:], fmt.Sprintf("%-32s%-32s", "", "LAB"))
	putBoth32(primary[80:], sectors)
	putBoth16(primary[120:], 1) // volumes in the set
	putBoth16(primary[124:], 1) // this volume's number
	putBoth16(primary[128:], sectorSize)
	putBoth32(primary[132:], pathTableSize)
	binary.LittleEndian.PutUint32(primary[140:], littlePathTable)
	binary.BigEndian.PutUint32(primary[148:], bigPathTable)
	copy(primary[rootRecordOffset:], directoryRecord(rootDirectory, 0))
	copy(primary[applicationOffset:], fmt.Sprintf("%-*.*s", applicationLength, applicationLength, application))
	primary[881] = 1 // file structure version
	copy(sector(firstDescriptor+1), "\xff"+signature+"\x01")

	copy(sector(littlePathTable), []byte{1, 0, rootDirectory, 0, 0, 0, 1, 0})
	copy(sector(bigPathTable), []byte{1, 0, 0, 0, 0, rootDirectory, 0, 1})
	copy(sector(rootDirectory), append(directoryRecord(rootDirectory, 0), directoryRecord(rootDirectory, 1)...))
	return image
}

// directoryRecord describes a directory under the name 0 (itself) or 1 (its parent).
func directoryRecord(extent uint32, name byte) []byte {
	record := make([]byte, nameOffset+1)
	record[0] = byte(len(record))
	putBoth32(record[extentOffset:], extent)
	putBoth32(record[sizeOffset:], sectorSize)
	record[25] = 2 // is a directory
	putBoth16(record[28:], 1)
	record[nameLengthOffset], record[nameOffset] = 1, name
	return record
}

func putBoth16(field []byte, value uint16) {
	binary.LittleEndian.PutUint16(field, value)
	binary.BigEndian.PutUint16(field[2:], value)
}

func putBoth32(field []byte, value uint32) {
	binary.LittleEndian.PutUint32(field, value)
	binary.BigEndian.PutUint32(field[4:], value)
}

// Application returns the application identifier from the start of an image.
func Application(image []byte) (string, error) {
	primary, err := descriptor(image, primaryDescriptor)
	if err != nil {
		return "", err
	}
	return string(bytes.TrimRight(primary[applicationOffset:][:applicationLength], " \x00")), nil
}

// ReadFile returns a file of a Joliet image. A missing one is fs.ErrNotExist.
func ReadFile(image []byte, path string) ([]byte, error) {
	joliet, err := descriptor(image, jolietDescriptor)
	if err != nil {
		return nil, err
	}
	content, err := extent(image, joliet[rootRecordOffset:])
	for name := range strings.SplitSeq(path, "/") {
		if err != nil {
			return nil, err
		}
		record := findRecord(content, name)
		if record == nil {
			return nil, fmt.Errorf("%s: %w", path, fs.ErrNotExist)
		}
		content, err = extent(image, record)
	}
	return content, err
}

func descriptor(image []byte, kind byte) ([]byte, error) {
	for offset := firstDescriptor * sectorSize; offset+sectorSize <= len(image); offset += sectorSize {
		sector := image[offset:][:sectorSize]
		if string(sector[1:6]) != signature || sector[0] == lastDescriptor {
			break
		}
		if sector[0] == kind {
			return sector, nil
		}
	}
	return nil, fmt.Errorf("not an ISO 9660 image with a volume descriptor of type %d", kind)
}

func extent(image, record []byte) ([]byte, error) {
	start := int64(binary.LittleEndian.Uint32(record[extentOffset:])) * sectorSize
	end := start + int64(binary.LittleEndian.Uint32(record[sizeOffset:]))
	if start == end {
		return nil, nil
	}
	if end > int64(len(image)) {
		return nil, errors.New("the ISO 9660 image is cut short")
	}
	return image[start:end], nil
}

func findRecord(directory []byte, name string) []byte {
	for len(directory) > 0 {
		length := int(directory[0])
		if length == 0 { // padding to the end of a sector
			directory = directory[1:]
			continue
		}
		if length <= nameOffset || length > len(directory) {
			return nil
		}
		if record := directory[:length]; jolietName(record) == name {
			return record
		}
		directory = directory[length:]
	}
	return nil
}

func jolietName(record []byte) string {
	encoded := record[nameOffset:min(len(record), nameOffset+int(record[nameLengthOffset]))]
	var units []uint16
	for ; len(encoded) >= 2; encoded = encoded[2:] {
		units = append(units, binary.BigEndian.Uint16(encoded))
	}
	return strings.TrimSuffix(string(utf16.Decode(units)), ";1")
}
