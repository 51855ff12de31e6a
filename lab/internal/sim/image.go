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
	"path"
	"strings"
)

// imageInfo is Ironic's description of the image to write.
type imageInfo struct {
	URLs []string `json:"urls"`
	// Checksum and HashValue each hold a digest or the URL of a list of digests.
	Checksum      string `json:"checksum"`
	HashValue     string `json:"os_hash_value"`
	HashAlgorithm string `json:"os_hash_algo"`
}

// verify downloads the image, and returns its URL and its checked digest.
func (i imageInfo) verify(ctx context.Context) (imageURL, digest string, err error) {
	if len(i.URLs) == 0 {
		return "", "", errors.New("the image has no URL")
	}
	imageURL = i.URLs[0]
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
	err = download(ctx, imageURL, func(body io.Reader) error {
		_, err := io.Copy(hasher, body)
		return err
	})
	if err != nil {
		return "", "", fmt.Errorf("download of image failed: %w", err)
	}
	if actual := hex.EncodeToString(hasher.Sum(nil)); actual != digest {
		return "", "", fmt.Errorf("image %s failed to verify against checksum: expected %s, calculated %s", imageURL, digest, actual)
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
	name := path.Base(parsed.Path)
	for line := range strings.Lines(string(list)) {
		switch words := strings.Fields(line); {
		case strings.HasPrefix(line, "#"):
		case len(words) == 2 && strings.TrimPrefix(words[1], "*") == name:
			return words[0], nil
		case len(words) == 4 && words[1] == "("+name+")":
			return words[3], nil
		}
	}
	return "", fmt.Errorf("checksum file %s does not contain the name %s", listURL, name)
}
