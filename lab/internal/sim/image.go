package sim

import (
	"cmp"
	"context"
	"crypto/md5"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"net/url"
	"regexp"
	"strings"
)

// maxFileName is the length of the longest file name that Linux takes.
const maxFileName = 255

// imageInfo is Ironic's description of the image to write.
type imageInfo struct {
	// ID is all that follows the last slash of the image's source, query included. The agent names its copy so.
	ID     string   `json:"id"`
	URLs   []string `json:"urls"`
	Format string   `json:"disk_format"`
	Stream bool     `json:"stream_raw_images"`
	// Checksum and HashValue each hold a digest or the URL of a list of digests.
	Checksum      string `json:"checksum"`
	HashValue     string `json:"os_hash_value"`
	HashAlgorithm string `json:"os_hash_algo"`
}

// verify downloads the image, and returns the URL that its server was asked for and its checked digest.
// Its errors quote the same parts of the URL as those of the real agent.
func (i imageInfo) verify(ctx context.Context) (imageURL, digest string, err error) {
	if len(i.URLs) == 0 {
		return "", "", errors.New("the image has no URL")
	}
	imageURL, _, _ = strings.Cut(i.URLs[0], "#")
	digest = cmp.Or(i.HashValue, i.Checksum)
	if strings.HasPrefix(digest, "http://") || strings.HasPrefix(digest, "https://") {
		if digest, err = fetchDigest(ctx, digest, imageURL); err != nil {
			return "", "", err
		}
	}
	hasher, err := newHasher(i.HashAlgorithm, digest)
	if err != nil {
		return "", "", err
	}
	location := "/tmp/" + i.ID
	if i.Stream && i.Format == "raw" {
		location = "the root disk"
	} else if len(i.ID) > maxFileName {
		return "", "", fmt.Errorf("[Errno 36] File name too long: '%s'", location)
	}
	err = download(ctx, imageURL, func(body io.Reader) error {
		_, err := io.Copy(hasher, body)
		return err
	})
	if err != nil {
		return "", "", fmt.Errorf("download of image %s failed: %w", i.ID, err)
	}
	if actual := hex.EncodeToString(hasher.Sum(nil)); actual != digest {
		return "", "", fmt.Errorf("image failed to verify against checksum. location: %s; image ID: %s; image checksum: %s; verification checksum: %s",
			location, i.ID, digest, actual)
	}
	return imageURL, digest, nil
}

// newHasher goes by the digest's length when no algorithm is named.
func newHasher(algorithm, digest string) (hash.Hash, error) {
	for name, hasher := range map[string]hash.Hash{"md5": md5.New(), "sha256": sha256.New(), "sha512": sha512.New()} {
		if algorithm == name || algorithm == "" && len(digest) == hex.EncodedLen(hasher.Size()) {
			return hasher, nil
		}
	}
	return nil, fmt.Errorf("cannot verify checksum %q of type %q", digest, algorithm)
}

// fetchDigest reads a file that holds one bare digest, or sha256sum's output with or without --tag.
func fetchDigest(ctx context.Context, listURL, imageURL string) (string, error) {
	list, err := fetchHead(ctx, listURL)
	if err != nil {
		return "", fmt.Errorf("download of checksum failed: %w", err)
	}
	if words := strings.Fields(string(list)); len(words) == 1 {
		return words[0], nil
	}
	parsed, err := url.Parse(imageURL)
	if err != nil {
		return "", err
	}
	// The real agent leaves the name's escapes in place, and takes it for a regular expression. So it misses one with a "+".
	name := parsed.EscapedPath()[strings.LastIndex(parsed.EscapedPath(), "/")+1:]
	matcher, err := regexp.Compile("^(?:" + name + ")$")
	if err != nil {
		return "", err
	}
	for line := range strings.Lines(string(list)) {
		switch words := strings.Fields(line); {
		case strings.HasPrefix(line, "#"):
		case len(words) == 2 && matcher.MatchString(strings.TrimPrefix(words[1], "*")):
			return words[0], nil
		case len(words) == 4 && matcher.MatchString(strings.Trim(words[1], "()")):
			return words[3], nil
		}
	}
	return "", fmt.Errorf("checksum file %s does not contain the name %s", listURL, name)
}
