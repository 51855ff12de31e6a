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
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/tfvalue"
)

// configReader knows which values of a configuration are unknown, and reports bad ones. Each resource has one function
// that takes a reader and turns its model into the core's spec. Validation, plan and apply all call that function.
type configReader struct {
	attributes map[string]tftypes.Value
	diags      *diag.Diagnostics
}

// readConfig decodes a configuration, plan or state into a model of plain Go values. What is not known yet reads as
// null, and the reader's unknown method tells the two apart.
func readConfig[M any, S tfsdk.Config | tfsdk.Plan | tfsdk.State](ctx context.Context, source S, diags *diag.Diagnostics) (M, *configReader) {
	var model M
	data, reader := tfsdk.Config(source), &configReader{diags: diags}
	err := data.Raw.As(&reader.attributes)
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
		return model, reader
	}
	diags.Append(tfvalue.Get(ctx, data, &model)...)
	return model, reader
}

// stateReader discards its errors. It is for values from state, which were checked when they were configured.
func stateReader() *configReader { return &configReader{diags: &diag.Diagnostics{}} }

func (r *configReader) ok() bool { return !r.diags.HasError() }

// unknown reports whether any part of the named attributes is not known yet. A name may be nested: "image.url".
func (r *configReader) unknown(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		attributes := r.attributes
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

// mayBeNull reports whether an attribute is null, or wholly unknown and so may turn out null.
func (r *configReader) mayBeNull(name string) bool {
	return !r.attributes[name].IsKnown() || r.attributes[name].IsNull()
}

func (r *configReader) reject(at path.Path, problem string) {
	r.diags.AddAttributeError(at, "Invalid "+at.String(), strings.TrimSuffix(spec.Capitalise(problem), ".")+".")
}

// parse gives the zero value for text that is null or wrong.
func parse[T any](reader *configReader, at path.Path, text *string, parser func(string) (T, error)) T {
	var parsed T
	if text == nil {
		return parsed
	}
	parsed, err := parser(*text)
	if err != nil {
		reader.reject(at, err.Error())
		return *new(T)
	}
	return parsed
}

// checked makes a parser that returns its text unchanged if the check passes.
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

func (r *configReader) shortText(at path.Path, text *string) string {
	return parse(r, at, text, atMost(maxTextLength))
}

func (r *configReader) notNegative(at path.Path, number *int64) int64 {
	if value(number) < 0 {
		r.reject(at, "this cannot be negative")
	}
	return value(number)
}

// id reads the name and namespace of an object. Either is empty while unknown.
func (r *configReader) id(namespace, name *string, defaultNamespace string) spec.ID {
	id := spec.ID{Namespace: defaultNamespace, Name: parse(r, path.Root("name"), name, checked(spec.CheckName))}
	if namespace != nil || r.unknown("namespace") {
		id.Namespace = parse(r, path.Root("namespace"), namespace, checked(spec.CheckNamespace))
	}
	return id
}

// These leave room for the rest of a record: on MariaDB, Ironic cannot store more than 64 KB.
const (
	maxLabelBytes = 16 << 10
	maxLabels     = 1000
)

func (r *configReader) labels(at path.Path, labels stringMap) map[string]string {
	size := 0
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if size += len(key) + len(value(labels[key])); size > maxLabelBytes {
			r.reject(at, fmt.Sprintf("the labels' keys and values are longer than %d bytes in all, which is the limit", maxLabelBytes))
			break
		}
		if err := spec.CheckLabel(key, value(labels[key])); err != nil {
			r.reject(at.AtMapKey(key), err.Error())
		}
	}
	if len(labels) > maxLabels {
		r.reject(at, fmt.Sprintf("there are %d labels, and the limit is %d", len(labels), maxLabels))
	}
	return labels.values()
}

func (r *configReader) document(at path.Path, text *string, limit int) spec.Document {
	return parse(r, at, orNull(parse(r, at, text, atMost(limit))), spec.ParseDocument)
}

// maxURLLength allows for a long signature.
const maxURLLength = 8 << 10

// url checks the length first, so that the parser never quotes overlong text.
func (r *configReader) url(at path.Path, text *string, parser func(string) (string, error)) string {
	if len(value(text)) > maxURLLength {
		parser = atMost(maxURLLength)
	}
	return parse(r, at, text, parser)
}
