package quick

import (
	"bytes"
	"context"
	"encoding/json"
	"maps"
	"reflect"

	"github.com/hashicorp/terraform-plugin-framework/diag"
)

// privateData stands for the framework's private state, whose type is not exported.
type privateData[T any] interface {
	*T
	GetKey(ctx context.Context, key string) ([]byte, diag.Diagnostics)
	SetKey(ctx context.Context, key string, value []byte) diag.Diagnostics
	Equal(other *T) bool
}

// private is a resource's private state, as it came.
type private struct {
	encoded []byte
	entries map[string][]byte
}

// openPrivate reports false for private state that is empty or damaged, or has an entry of the framework's own.
func openPrivate[T any, P privateData[T]](ctx context.Context, encoded []byte, into *P) (p private, ok bool) {
	p.encoded = encoded
	if json.Unmarshal(encoded, &p.entries) != nil || len(p.entries) == 0 {
		return p, false
	}
	*into, ok = newPrivateData[T, P](ctx, p.entries)
	return p, ok
}

func newPrivateData[T any, P privateData[T]](ctx context.Context, entries map[string][]byte) (P, bool) {
	data := P(new(T))
	for key, value := range entries {
		if len(value) == 0 || len(data.SetKey(ctx, key, value)) > 0 {
			return nil, false
		}
	}
	return data, true
}

// closePrivate reports false for private state that has become empty.
func closePrivate[T any, P privateData[T]](ctx context.Context, before private, data P) ([]byte, bool) {
	entries := map[string][]byte{}
	for _, key := range keysOf(data) {
		entries[key], _ = data.GetKey(ctx, key) // SetKey has accepted the key
	}
	if known, ok := newPrivateData[T, P](ctx, entries); !ok || len(entries) == 0 || !known.Equal(data) {
		return nil, false
	} else if maps.EqualFunc(entries, before.entries, bytes.Equal) {
		return before.encoded, true
	}
	encoded, err := json.Marshal(entries)
	return encoded, err == nil
}

// keysOf looks inside, because the framework's type cannot list its keys. The caller checks that none is missing.
func keysOf[T any](data *T) (keys []string) {
	if data == nil {
		return nil
	}
	for _, field := range reflect.ValueOf(data).Elem().Fields() {
		if field.Kind() == reflect.Map {
			for _, key := range field.MapKeys() {
				keys = append(keys, key.String())
			}
		}
	}
	return keys
}
