package spec

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

var (
	gzipMagic = []byte{0x1f, 0x8b}
	// cloudInitHeader starts each kind of user data that cloud-init acts on.
	cloudInitHeader = regexp.MustCompile(`(?i)^\s*(#cloud-|#!|#include|## template:|Content-Type:|MIME-Version:)`)
)

// UnpackUserData undoes the base64 and gzip that clouds ask for, since nothing between here and cloud-init would.
// Other text comes back as it is. So does packed text that it cannot vouch for, with the reason, which quotes none of it.
func UnpackUserData(text string, limit int) (string, error) {
	decoded, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	switch {
	case err != nil:
		return text, nil //nolint:nilerr // it is not base64
	case bytes.HasPrefix(decoded, gzipMagic):
		unzipped, err := gunzipText(decoded, limit)
		if err != nil {
			return text, fmt.Errorf("it is base64 of gzip, but %w", err)
		}
		return unzipped, nil
	case !utf8.Valid(decoded):
	case cloudInitHeader.Match(decoded):
		return string(decoded), nil
	case bytes.Contains(decoded, []byte("\n")) || bytes.HasPrefix(decoded, []byte("{")) && json.Valid(decoded):
		return text, errors.New("it is base64 of text that is not for cloud-init")
	}
	return text, nil
}

func gunzipText(zipped []byte, limit int) (string, error) {
	var text []byte
	reader, err := gzip.NewReader(bytes.NewReader(zipped))
	if err == nil {
		text, err = io.ReadAll(io.LimitReader(reader, int64(limit)+1))
	}
	switch {
	case err != nil:
		return "", fmt.Errorf("damaged (%w)", err)
	case len(text) > limit:
		return "", fmt.Errorf("unpacks to more than the limit of %d bytes", limit)
	case !utf8.Valid(text):
		return "", errors.New("holds binary data, and Ironic takes only text")
	}
	return string(text), nil
}
