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

func Without[T comparable](list []T, unwanted T) []T {
	return slices.DeleteFunc(slices.Clone(list), func(item T) bool { return item == unwanted })
}

func ShortDigest[T any](value T) string { return Digest(value)[:16] }

// Same compares as stored, where nil and empty are one.
func Same[T any](a, b T) bool { return bytes.Equal(Encode(a), Encode(b)) }

func Digest[T any](value T) string {
	sum := sha256.Sum256(Encode(value))
	return hex.EncodeToString(sum[:])
}

func Encode[T any](value T) []byte {
	encoded, err := json.Marshal(value)
	if err != nil {
		panic(err) // only this package's plain structs come here
	}
	return encoded
}
