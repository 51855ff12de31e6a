package spec

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestDocumentsAreReadAsYAML12(t *testing.T) {
	for _, c := range []struct{ text, read string }{
		{"rack: 010", `{"rack":10}`},
		{"a: 1\r\nrack: 09\r\n", `{"a":1,"rack":9}`},
		{"release: 24.10", `{"release":24.1}`},
		{"serial: 12e3", `{"serial":12000}`},
		{"a: &a 0x1F\nb: *a", `{"a":31,"b":31}`},
		{"country: NO", `{"country":"NO"}`},
		{"a: 1\n---\nb: 2", `{"a":1}`},
		{"\uFEFF---\na: 1\n---\n", `{"a":1}`},
		{`{rack: "010", country: 'NO', n: 0, x: -1.5, ok: True, none: ~}`, `{"country":"NO","n":0,"none":null,"ok":true,"rack":"010","x":-1.5}`},
		{"day: 2024-01-02\nmac: 52:54:00:12:34:56", `{"day":"2024-01-02","mac":"52:54:00:12:34:56"}`},
		{"keys: {010: a, on: b}", `{"keys":{"010":"a","on":"b"}}`},
		{"a: &a {x: 1}\nb: {<<: *a, z: 2}", `{"a":{"x":1},"b":{"x":1,"z":2}}`},
		{"{\n\t\"mtu\": 1500.0, \"<<\": 1\n}", `{"\u003c\u003c":1,"mtu":1500}`},
		{"# nothing yet\n", ""},
		{" ", ""},
	} {
		document, err := ParseDocument(c.text)
		require.NoError(t, err, c.text)
		assert.Equal(t, c.read, document.String(), c.text)
	}
}

func TestDocumentsThatAreRefused(t *testing.T) {
	nested := func(depth int, inner string) string {
		return strings.Repeat("[", depth) + inner + strings.Repeat("]", depth)
	}
	for text, problem := range map[string]string{
		"a: &a " + strings.Repeat("x", 56<<10) + "\nb: [" + strings.Repeat("*a,", 2000) + "]": "over 262144 bytes",
		`{"a": ` + nested(2000, "") + "}":                       "max depth of 100",
		"a: &a " + nested(60, "1") + "\nb: " + nested(60, "*a"): "the limit is 100 levels",
		"a: &a [*a]": "the limit is 100 levels",
		"a: 1\na: 2": "already defined",
		"a: .inf":    "cannot be written as JSON",
		"- a":        "expected an object",
	} {
		_, err := ParseDocument(text)
		assert.ErrorContains(t, err, problem, "%.40s", text)
	}
	_, err := ParseDocument("a: " + nested(maxNesting-1, "1"))
	assert.NoError(t, err)
}

func TestPackedUserData(t *testing.T) {
	encoded := func(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }
	zipped := func(text string) string {
		var buffer bytes.Buffer
		writer := gzip.NewWriter(&buffer)
		_, err := writer.Write([]byte(text))
		require.NoError(t, err)
		require.NoError(t, writer.Close())
		return buffer.String()
	}
	const config, limit = "#cloud-config\nhostname: ü\n", 100
	wrapped := encoded(zipped(config))[:20] + "\r\n" + encoded(zipped(config))[20:] + "\n"
	for _, text := range []string{config, encoded(config), encoded(zipped(config)), wrapped} {
		unpacked, err := UnpackUserData(text, limit)
		assert.NoError(t, err)
		assert.Equal(t, config, unpacked)
	}
	for text, problem := range map[string]string{
		"": "", "token123": "",
		encoded(`{"ignition": {}}`):                   "not for cloud-init",
		encoded(zipped(strings.Repeat("a", limit+1))): "more than the limit of 100 bytes",
		encoded(zipped("\xff\xfe")):                   "binary data",
		encoded(zipped(config)[:20]):                  "damaged",
	} {
		unpacked, err := UnpackUserData(text, limit)
		assert.Equal(t, text, unpacked)
		if problem == "" {
			assert.NoError(t, err)
		} else {
			assert.ErrorContains(t, err, problem)
		}
	}
}

func TestABondHasItsIntervalAsANumberAndAsText(t *testing.T) {
	document, err := ParseDocument("links: [{type: phy}, {type: bond, bond_miimon: 50, bond_mode: 802.3ad}]")
	require.NoError(t, err)
	sent := document.WithTalosBonds().String()
	assert.Contains(t, sent, `"bond_miimon":50`)
	assert.NotContains(t, document.String(), "BOND")

	// Talos decodes with Go's library into a field of this kind, and goes on after an error.
	var read struct {
		Links []struct {
			Interval uint32 `json:"bond_miimon,string"`
			Mode     string `json:"bond_mode"`
		}
	}
	_ = json.Unmarshal([]byte(sent), &read)
	require.Len(t, read.Links, 2)
	assert.Equal(t, uint32(50), read.Links[1].Interval)
	assert.Equal(t, "802.3ad", read.Links[1].Mode)
}
