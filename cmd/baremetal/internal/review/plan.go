package review

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ErrNoPlan is the start of the error for any input that is not the JSON of a saved plan.
var ErrNoPlan = errors.New("is not the JSON of a saved plan")

// plan is the part of `show -json` that a review needs. Both CLIs write the same format.
type plan struct {
	FormatVersion string `json:"format_version"`
	// PlannedValues is in every plan, even an empty one, and in no state.
	PlannedValues *struct{}        `json:"planned_values"`
	Errored       bool             `json:"errored"`
	Changes       []resourceChange `json:"resource_changes"`
	Invocations   []invocation     `json:"action_invocations"`
}

type resourceChange struct {
	Address string `json:"address"`
	Mode    string `json:"mode"`
	Type    string `json:"type"`
	Change  struct {
		Actions         []string `json:"actions"`
		Before          value    `json:"before"`
		After           value    `json:"after"`
		AfterUnknown    value    `json:"after_unknown"`
		BeforeSensitive value    `json:"before_sensitive"`
		AfterSensitive  value    `json:"after_sensitive"`
	} `json:"change"`
}

// invocation is a run of an action block.
type invocation struct {
	Address   string `json:"address"`
	Type      string `json:"type"`
	Config    value  `json:"config_values"`
	Sensitive value  `json:"config_sensitive"`
}

// readPlan refuses a plan that has failed, since that lacks the changes which the CLI did not get to.
func readPlan(input io.Reader) (p plan, err error) {
	// PowerShell's > writes a byte order mark, and may write UTF-16.
	text := bufio.NewReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)))
	start, err := text.Peek(len(zipSignature))
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return p, err
	case len(start) == 0:
		return p, fmt.Errorf("%w: it is empty", ErrNoPlan)
	case string(start) == zipSignature:
		return p, fmt.Errorf("%w: it is a zip file, as the saved plan itself is", ErrNoPlan)
	}
	decoder := json.NewDecoder(text)
	switch err := decoder.Decode(&p); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return p, fmt.Errorf("%w: it is cut short", ErrNoPlan)
	case err != nil || p.FormatVersion == "" || p.PlannedValues == nil:
		return p, ErrNoPlan
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return p, fmt.Errorf("%w: something follows the first plan in it", ErrNoPlan)
	}
	if !strings.HasPrefix(p.FormatVersion, "1.") {
		return p, fmt.Errorf("has the format %.20q, and this version of baremetal reads only 1.x", p.FormatVersion)
	}
	if p.Errored {
		return p, errors.New("is of a plan that has failed, and may lack changes. Correct the error, and plan again")
	}
	return p, nil
}

const zipSignature = "PK\x03\x04"

// value is any part of a plan's JSON. It is parsed only when it is asked for, so other providers' resources cost little.
type value struct{ json.RawMessage }

// object is a value with attributes.
type object map[string]value

// object is nil for a value of another kind.
func (v value) object() (o object) {
	_ = json.Unmarshal(v.RawMessage, &o)
	return o
}

// text is empty for a value of another kind.
func (v value) text() (text string) {
	_ = json.Unmarshal(v.RawMessage, &text)
	return text
}

func (v value) isTrue() bool { return string(v.RawMessage) == "true" }

func (v value) isFalse() bool { return string(v.RawMessage) == "false" }

// hasTrue reports whether a value of after_unknown or after_sensitive marks the value or any part of it.
func (v value) hasTrue() bool { return bytes.Contains(v.RawMessage, []byte("true")) }

func (v value) isAbsent() bool { return v.RawMessage == nil }

func (v value) isSet() bool { return !v.isAbsent() && string(v.RawMessage) != "null" }

// attributes are one side of a change.
type attributes struct {
	values, unknown object
	sensitive       value
}

// hidden stands for a value that the configuration marks as sensitive. A plan's JSON has those in the clear.
const hidden = "(sensitive)"

// show is the text at a path of attribute names, as a report may print it. It is empty if it is null or unknown.
func (a attributes) show(name string, nested ...string) string {
	found, mark := a.values[name], a.sensitive
	for _, step := range nested {
		found = found.object()[step]
	}
	for _, step := range append([]string{name}, nested...) {
		if !mark.isTrue() {
			mark = mark.object()[step]
		}
	}
	if mark.isTrue() && found.isSet() {
		return hidden
	}
	return found.text()
}
