package bridge

import (
	"cmp"
	"context"
	"errors"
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

// Reader knows which values of a configuration are unknown, and reports bad ones. Each resource has one function that
// takes a Reader and turns the resource's model into the core's spec. Validation, plan and apply all call that
// function.
type Reader struct {
	attributes map[string]tftypes.Value
	Diags      *diag.Diagnostics
}

// ReadConfig decodes a configuration, plan or state into a model of plain Go values. A value that is not known yet is
// decoded as null. Use Reader.Unknown to tell the two apart.
func ReadConfig[M any, S tfsdk.Config | tfsdk.Plan | tfsdk.State](ctx context.Context, source S, diags *diag.Diagnostics) (M, *Reader) {
	var model M
	data, reader := tfsdk.Config(source), &Reader{Diags: diags}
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

// StateReader returns a Reader whose errors go nowhere. Use it for values from state, which were checked when they were
// configured.
func StateReader() *Reader { return &Reader{Diags: &diag.Diagnostics{}} }

// OK reports whether the operation has had no error so far.
func (r *Reader) OK() bool { return !r.Diags.HasError() }

// Unknown reports whether any part of the named attributes is not known yet. A name may be nested: "image.url".
func (r *Reader) Unknown(names ...string) bool {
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

// MayBeNull reports whether an attribute is null, or wholly unknown and so may turn out null.
func (r *Reader) MayBeNull(name string) bool {
	return !r.attributes[name].IsKnown() || r.attributes[name].IsNull()
}

// Reject adds an error about the attribute at a path.
func (r *Reader) Reject(at path.Path, problem string) {
	r.Diags.AddAttributeError(at, "Invalid "+at.String(), strings.TrimSuffix(spec.Capitalise(problem), ".")+".")
}

// Parse parses an attribute's text, and reports the parser's error. Null or bad text gives the zero value.
func Parse[T any](reader *Reader, at path.Path, text *string, parser func(string) (T, error)) T {
	var parsed T
	if text == nil {
		return parsed
	}
	parsed, err := parser(*text)
	if err != nil {
		reader.Reject(at, err.Error())
		return *new(T)
	}
	return parsed
}

// Checked makes a parser that returns its text unchanged if the check passes.
func Checked(check func(string) error) func(string) (string, error) {
	return func(text string) (string, error) { return text, check(text) }
}

// AtMost makes a parser that refuses text of more than limit bytes. Its error does not quote the text, which may be a
// secret.
func AtMost(limit int) func(string) (string, error) {
	return func(text string) (string, error) {
		if len(text) > limit {
			return "", fmt.Errorf("this is %d bytes long, and the limit is %d", len(text), limit)
		}
		return text, nil
	}
}

// MaxTextLength bounds triggers, versions and other short text that goes into a record.
const MaxTextLength = 1024

// ShortText reads text of at most MaxTextLength bytes.
func (r *Reader) ShortText(at path.Path, text *string) string {
	return Parse(r, at, text, AtMost(MaxTextLength))
}

// NotNegative reads a number, and refuses one below zero. Null gives zero.
func (r *Reader) NotNegative(at path.Path, number *int64) int64 {
	if Value(number) < 0 {
		r.Reject(at, "this cannot be negative")
	}
	return Value(number)
}

// ID reads the name and namespace of an object. A part that is not known yet is empty.
func (r *Reader) ID(namespace, name *string, defaultNamespace string) spec.ID {
	id := spec.ID{Namespace: defaultNamespace, Name: Parse(r, path.Root("name"), name, Checked(spec.CheckName))}
	if namespace != nil || r.Unknown("namespace") {
		id.Namespace = Parse(r, path.Root("namespace"), namespace, Checked(spec.CheckNamespace))
	}
	return id
}

// These leave room for the rest of a record: on MariaDB, Ironic cannot store more than 64 KB.
const (
	maxLabelBytes = 16 << 10
	maxLabels     = 1000
)

// Labels reads a map of labels, by Kubernetes' rules.
func (r *Reader) Labels(at path.Path, labels StringMap) map[string]string {
	size := 0
	for _, key := range slices.Sorted(maps.Keys(labels)) {
		if size += len(key) + len(Value(labels[key])); size > maxLabelBytes {
			r.Reject(at, fmt.Sprintf("the labels' keys and values are longer than %d bytes in all, which is the limit", maxLabelBytes))
			break
		}
		if err := spec.CheckLabel(key, Value(labels[key])); err != nil {
			r.Reject(at.AtMapKey(key), err.Error())
		}
	}
	if len(labels) > maxLabels {
		r.Reject(at, fmt.Sprintf("there are %d labels, and the limit is %d", len(labels), maxLabels))
	}
	return labels.Values()
}

// Document reads JSON or YAML of at most limit bytes.
func (r *Reader) Document(at path.Path, text *string, limit int) spec.Document {
	return Parse(r, at, OrNull(Parse(r, at, text, AtMost(limit))), spec.ParseDocument)
}

// maxURLLength allows for a long signature.
const maxURLLength = 8 << 10

// URL parses a URL. It checks the length first, so that no error of the parser quotes overlong text.
func (r *Reader) URL(at path.Path, text *string, parser func(string) (string, error)) string {
	if len(Value(text)) > maxURLLength {
		parser = AtMost(maxURLLength)
	}
	return Parse(r, at, text, parser)
}

// UnknownBesides reports whether any argument but the named ones is not known yet. A name may be nested: "bmc.username".
func (r *Reader) UnknownBesides(names ...string) bool {
	var check func(prefix string, attributes map[string]tftypes.Value) bool
	check = func(prefix string, attributes map[string]tftypes.Value) bool {
		for name, attribute := range attributes {
			if attribute.IsFullyKnown() || slices.Contains(names, prefix+name) {
				continue
			}
			var nested map[string]tftypes.Value
			if attribute.As(&nested) != nil || check(prefix+name+".", nested) {
				return true
			}
		}
		return false
	}
	return check("", r.attributes)
}

// HostID reads a "host" argument.
func (r *Reader) HostID(host *string, s Settings) spec.ID {
	return Parse(r, path.Root("host"), host, func(text string) (spec.ID, error) { return spec.ParseID(text, cmp.Or(s.Namespace, DefaultName)) })
}

// Filled makes a parser that trims its text, and refuses empty text. An empty value would otherwise select a default
// without a word, such as whichever Kubernetes cluster is current.
func Filled(parser func(string) (string, error)) func(string) (string, error) {
	return func(text string) (string, error) {
		if text = strings.TrimSpace(text); text == "" {
			return "", errors.New("this is empty: give a value, or null for the default")
		}
		return parser(text)
	}
}

// WithoutLineEnd drops the line break at the end of a secret that was read from a file. It keeps spaces, which may be
// part of a password.
func WithoutLineEnd(secret string) string { return strings.TrimRight(secret, "\r\n") }
