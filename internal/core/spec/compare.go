package spec

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"slices"
)

// Changed is the wanted value if the node has another, and else nil.
func Changed[T comparable](observed, wanted T) *T {
	if observed == wanted {
		return nil
	}
	return &wanted
}

// Without is a copy of the list that lacks the item.
func Without[T comparable](list []T, unwanted T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return item == unwanted })
}

// ShortDigest is short enough to go into a trait.
func ShortDigest[T any](value T) string { return Digest(value)[:16] }

// Same compares values as they are stored, where nil and empty are equal.
func Same[T any](a, b T) bool { return bytes.Equal(Encode(a), Encode(b)) }

// Digest is the SHA-256 of the value as it is stored.
func Digest[T any](value T) string {
	sum := sha256.Sum256(Encode(value))
	return hex.EncodeToString(sum[:])
}

// Encode is the value as JSON.
func Encode[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // only this package's plain structs come here
	}
	return encoded
}
