package provider_test

import (
	"encoding/json"
	"flag"
	"maps"
	"math/big"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tftypes"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// TestMain seeds the property tests. To explore, pass -rapid.seed=0 and a larger -rapid.checks.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "5", "rapid.checks": "100", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// someTexts are each valid for some attributes, and not for others.
var someTexts = []string{"", "a", "b", "1", "30s", "-1s", "UEFI", "legacy", "disabled", "hard", "clean", "52:54:00:00:00:01", "{}", "é \"<"}

// randomValue follows the type alone, so that it covers the attributes that are added later.
func randomValue(t *rapid.T, of tftypes.Type, unknowns bool) tftypes.Value {
	switch roll := rapid.IntRange(0, 39).Draw(t, "roll"); {
	case roll == 20 && unknowns:
		return tftypes.NewValue(of, tftypes.UnknownValue)
	case roll == 21 || roll == 22:
		return tftypes.NewValue(of, nil)
	}
	attributes, elements := map[string]tftypes.Value{}, []tftypes.Value{}
	switch of := of.(type) {
	case tftypes.Object:
		for _, name := range slices.Sorted(maps.Keys(of.AttributeTypes)) {
			attributes[name] = randomValue(t, of.AttributeTypes[name], unknowns)
		}
		return tftypes.NewValue(of, attributes)
	case tftypes.Map:
		for _, key := range rapid.SliceOfN(rapid.SampledFrom(someTexts), 0, 2).Draw(t, "keys") {
			attributes[key] = randomValue(t, of.ElementType, unknowns)
		}
		return tftypes.NewValue(of, attributes)
	case tftypes.List:
		for range rapid.IntRange(0, 2).Draw(t, "length") {
			elements = append(elements, randomValue(t, of.ElementType, unknowns))
		}
		return tftypes.NewValue(of, elements)
	case tftypes.Set:
		return tftypes.NewValue(of, append(elements, randomValue(t, of.ElementType, unknowns)))
	}
	switch {
	case of.Is(tftypes.Bool):
		return tftypes.NewValue(of, rapid.Bool().Draw(t, "bool"))
	case of.Is(tftypes.Number):
		return tftypes.NewValue(of, rapid.SampledFrom([]float64{0, 1, 20, -1, 1 << 42, 1.5}).Draw(t, "number"))
	}
	return tftypes.NewValue(of, rapid.SampledFrom(someTexts).Draw(t, "text"))
}

// mutated replaces one attribute, at any depth, with a random value.
func mutated(t *rapid.T, value tftypes.Value, unknowns bool) tftypes.Value {
	if elements := slices.Clone(tfvalue.Elements(value)); len(elements) > 0 && value.Type().Is(tftypes.List{}) {
		elements[0] = mutated(t, elements[0], unknowns)
		return tftypes.NewValue(value.Type(), elements)
	}
	attributes := maps.Clone(tfvalue.Attributes(value))
	if len(attributes) == 0 {
		return randomValue(t, value.Type(), unknowns)
	}
	name := rapid.SampledFrom(rapid.Permutation(slices.Sorted(maps.Keys(attributes))).Draw(t, "names")).Draw(t, "name")
	if rapid.Bool().Draw(t, "whole") {
		attributes[name] = randomValue(t, attributes[name].Type(), unknowns)
	} else {
		attributes[name] = mutated(t, attributes[name], unknowns)
	}
	return tftypes.NewValue(value.Type(), attributes)
}

// withEachPartNull gives one copy of a value for each attribute or element that it has, at any depth, with that part null.
func withEachPartNull(t require.TestingT, whole tftypes.Value) (copies []tftypes.Value) {
	require.NoError(t, tftypes.Walk(whole, func(place *tftypes.AttributePath, part tftypes.Value) (bool, error) {
		if part.IsNull() || len(place.Steps()) == 0 {
			return true, nil
		}
		changed, err := tftypes.Transform(whole, func(at *tftypes.AttributePath, value tftypes.Value) (tftypes.Value, error) {
			if at.Equal(place) {
				return tftypes.NewValue(value.Type(), nil), nil
			}
			return value, nil
		})
		copies = append(copies, changed)
		return true, err
	}))
	return copies
}

// storedJSON is a known value as a state file has it.
func storedJSON(t require.TestingT, value tftypes.Value) json.RawMessage {
	encode := func(plain any) json.RawMessage {
		encoded, err := json.Marshal(plain)
		require.NoError(t, err)
		return encoded
	}
	var (
		text   string
		truth  bool
		number big.Float
	)
	switch {
	case value.IsNull():
		return encode(nil)
	case value.As(&text) == nil:
		return encode(text)
	case value.As(&truth) == nil:
		return encode(truth)
	case value.As(&number) == nil:
		return json.RawMessage(number.Text('f', -1))
	case value.Type().Is(tftypes.Object{}) || value.Type().Is(tftypes.Map{}):
		attributes := map[string]json.RawMessage{}
		for name, attribute := range tfvalue.Attributes(value) {
			attributes[name] = storedJSON(t, attribute)
		}
		return encode(attributes)
	}
	elements := []json.RawMessage{}
	for _, element := range tfvalue.Elements(value) {
		elements = append(elements, storedJSON(t, element))
	}
	return encode(elements)
}
