package readcsv_test

import (
	"encoding/base64"
	"strconv"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider"
)

const nameAndRack = `{"key": "name", "required": [], "may_be_empty": ["rack"]}`

// call sends the arguments as Terraform would. columns is JSON.
func call(t *testing.T, content, columns string) *tfprotov6.CallFunctionResponse {
	t.Helper()
	server := providerserver.NewProtocol6(provider.New("test")())()
	reply, err := server.CallFunction(t.Context(), &tfprotov6.CallFunctionRequest{
		Name: "read_csv", Arguments: []*tfprotov6.DynamicValue{{JSON: []byte(strconv.Quote(content))}, {JSON: []byte(columns)}},
	})
	require.NoError(t, err)
	return reply
}

func encoded(text string) string { return base64.StdEncoding.EncodeToString([]byte(text)) }

func TestRowsComeByTheirKeysAndEmptyCellsAreNull(t *testing.T) {
	for file, want := range map[string]string{
		"Name;Rack;Notes\nA;R1;new\nb;;\n": `{"a": {"name": "A", "rack": "R1"}, "b": {"name": "b", "rack": null}}`,
		"Name;Rack\n":                      `{}`,
	} {
		reply := call(t, encoded(file), nameAndRack)
		require.Nil(t, reply.Error)
		rows, err := msgpack.Unmarshal(reply.Result.MsgPack, cty.Map(cty.Map(cty.String)))
		require.NoError(t, err)
		got, err := ctyjson.Marshal(rows, rows.Type())
		require.NoError(t, err)
		assert.JSONEq(t, want, string(got))
	}
}

func TestAnErrorPointsAtItsArgument(t *testing.T) {
	for _, c := range []struct {
		content, columns, problem string
		argument                  int64
	}{
		{"name,rack\na,r1\n", nameAndRack, "Read the file with filebase64", 0},
		{encoded("name,rack\na,r1\nA,r2\n"), nameAndRack, "row 3 has the same name as row 2", 0},
		{"", `{"key": null, "required": [], "may_be_empty": []}`, "cannot be null", 1},
		{"", `{"key": "name", "required": ["NAME"], "may_be_empty": null}`, "name the same column", 1},
	} {
		failure := call(t, c.content, c.columns).Error
		require.NotNil(t, failure, c.problem)
		assert.Contains(t, failure.Text, c.problem)
		assert.Equal(t, &c.argument, failure.FunctionArgument, c.problem)
	}
}
