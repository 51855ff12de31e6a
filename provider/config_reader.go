package provider

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// configReader is a configuration being read. One function for each resource turns its model into the core's type and
// reports what is wrong; validation, plan and apply all call it.
type configReader struct {
	attributes map[string]tftypes.Value
	diags      *diag.Diagnostics
}

// readConfig decodes a configuration, plan or state into a model of plain Go values. What is not known yet reads as
// null, and the form tells the two apart.
func readConfig[M any, S tfsdk.Config | tfsdk.Plan | tfsdk.State](ctx context.Context, source S, diags *diag.Diagnostics) (M, *configReader) {
	var model M
	data, f := tfsdk.Config(source), &configReader{diags: diags}
	err := data.Raw.As(&f.attributes)
	if err == nil && !data.Raw.IsFullyKnown() {
		data.Raw, err = tftypes.Transform(data.Raw, func(_ *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
			if v.IsKnown() {
				return v, nil
			}
			return tftypes.NewValue(v.Type(), nil), nil
		})
	}
	if err != nil {
		diags.AddError("Cannot read the configuration", err.Error())
		return model, f
	}
	diags.Append(data.Get(ctx, &model)...)
	return model, f
}

// stored is for values from state, which were checked when they were configured.
func stored() *configReader { return &configReader{diags: &diag.Diagnostics{}} }

func (f *configReader) ok() bool { return !f.diags.HasError() }

// unknown reports whether any part of the named attributes is not known yet. A name may be nested: "image.url".
func (f *configReader) unknown(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		attributes := f.attributes
		steps := strings.Split(name, ".")
		for _, step := range steps[:len(steps)-1] {
			parent, present := attributes[step]
			if present && !parent.IsKnown() {
				return true
			}
			if attributes = nil; !present || parent.As(&attributes) != nil {
				return false
			}
		}
		leaf, present := attributes[steps[len(steps)-1]]
		return present && !leaf.IsFullyKnown()
	})
}

// mayBeNull reports whether an attribute is null, or not known even to that extent.
func (f *configReader) mayBeNull(name string) bool {
	return !f.attributes[name].IsKnown() || f.attributes[name].IsNull()
}

func (f *configReader) reject(at path.Path, problem string) {
	f.diags.AddAttributeError(at, "Invalid "+at.String(), strings.TrimSuffix(spec.Capitalise(problem), ".")+".")
}

// parse gives the zero value for text that is null or wrong.
func parse[T any](f *configReader, at path.Path, text *string, parser func(string) (T, error)) T {
	var parsed T
	if text == nil {
		return parsed
	}
	parsed, err := parser(*text)
	if err != nil {
		f.reject(at, err.Error())
		return *new(T)
	}
	return parsed
}

// checked makes a parser of a check.
func checked(check func(string) error) func(string) (string, error) {
	return func(text string) (string, error) { return text, check(text) }
}

// atMost makes a parser that refuses long text, and quotes none of it.
func atMost(limit int) func(string) (string, error) {
	return func(text string) (string, error) {
		if len(text) > limit {
			return "", fmt.Errorf("this is %d bytes long, and the limit is %d", len(text), limit)
		}
		return text, nil
	}
}

// maxTextLength bounds triggers, versions and other short text that goes into a record.
const maxTextLength = 1024

func (f *configReader) shortText(at path.Path, text *string) string {
	return parse(f, at, text, atMost(maxTextLength))
}

func (f *configReader) notNegative(at path.Path, number *int64) int64 {
	if value(number) < 0 {
		f.reject(at, "this cannot be negative")
	}
	return value(number)
}

// id reads the name and namespace of an object. Either is empty while unknown.
func (f *configReader) id(namespace, name *string, defaultNamespace string) spec.ID {
	id := spec.ID{Namespace: defaultNamespace, Name: parse(f, path.Root("name"), name, checked(spec.CheckName))}
	if namespace != nil || f.unknown("namespace") {
		id.Namespace = parse(f, path.Root("namespace"), namespace, checked(spec.CheckNamespace))
	}
	return id
}

// These leave room for the rest of a record: on MariaDB, Ironic cannot store more than 64 KB.
const (
	maxLabelBytes = 16 << 10
	maxLabels     = 1000
)

func (f *configReader) labels(at path.Path, labels stringMap) map[string]string {
	size := 0
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if size += len(key) + len(value(labels[key])); size > maxLabelBytes {
			f.reject(at, fmt.Sprintf("the labels' keys and values are longer than %d bytes in all, which is the limit", maxLabelBytes))
			break
		}
		if err := spec.CheckLabel(key, value(labels[key])); err != nil {
			f.reject(at.AtMapKey(key), err.Error())
		}
	}
	if len(labels) > maxLabels {
		f.reject(at, fmt.Sprintf("there are %d labels, and the limit is %d", len(labels), maxLabels))
	}
	return labels.values()
}
