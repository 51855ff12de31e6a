// Package readcsv is the function read_csv. It reads the function's arguments, and internal/spreadsheet reads the file.
package readcsv

import (
	"context"
	"encoding/base64"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/function"
	"github.com/hashicorp/terraform-plugin-framework/types"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/spreadsheet"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/provider/bridge"
)

type reader struct{}

// NewFunction returns the function read_csv.
func NewFunction() function.Function { return reader{} }

// The positions of the arguments.
const (
	contentArgument = iota
	columnsArgument
)

type columnsModel struct {
	Key        string   `tfsdk:"key"`
	Required   []string `tfsdk:"required"`
	MayBeEmpty []string `tfsdk:"may_be_empty"`
}

var rowType = types.MapType{ElemType: types.StringType}

func (reader) Metadata(_ context.Context, _ function.MetadataRequest, resp *function.MetadataResponse) {
	resp.Name = "read_csv"
}

func (reader) Definition(_ context.Context, _ function.DefinitionRequest, resp *function.DefinitionResponse) {
	names := types.ListType{ElemType: types.StringType}
	resp.Definition = function.Definition{
		Summary: "Reads a spreadsheet's CSV export",
		MarkdownDescription: "Turns a table that a spreadsheet has saved as CSV into a map of rows for `for_each`. A row's key is the cell " +
			"of the `key` column in lower case. Its value has the text of each column that was asked for, or null for an empty cell.",
		Parameters: []function.Parameter{
			function.StringParameter{
				Name: "content_base64", MarkdownDescription: "The file, from `filebase64`. `file` would refuse one that is not UTF-8.",
			},
			function.ObjectParameter{
				Name: "columns", AttributeTypes: map[string]attr.Type{"key": types.StringType, "required": names, "may_be_empty": names},
				MarkdownDescription: "The columns to read: `key`, whose cell names the row; `required`, a list of those that every row " +
					"fills in; and `may_be_empty`, a list of the others. Either list may be `[]`.",
			},
		},
		Return: function.MapReturn{ElementType: rowType},
	}
}

func (reader) Run(ctx context.Context, req function.RunRequest, resp *function.RunResponse) {
	var (
		encoded string
		given   types.Object
		model   columnsModel
	)
	if resp.Error = req.Arguments.Get(ctx, &encoded, &given); resp.Error != nil {
		return
	}
	if given.As(ctx, &model, basetypes.ObjectAsOptions{}).HasError() {
		resp.Error = function.NewArgumentFuncError(columnsArgument, "a column's name cannot be null")
		return
	}
	columns := spreadsheet.Columns(model)
	if err := columns.Check(); err != nil {
		resp.Error = function.NewArgumentFuncError(columnsArgument, err.Error())
		return
	}
	content, err := base64.StdEncoding.DecodeString(encoded)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(contentArgument, "this is not base64. Read the file with filebase64, or pass text through base64encode")
		return
	}
	rows, err := spreadsheet.Read(content, columns)
	if err != nil {
		resp.Error = function.NewArgumentFuncError(contentArgument, strings.ReplaceAll(err.Error(), "\n", ".\n"))
		return
	}
	resp.Result = function.NewResultData(mapOf(rows))
}

// mapOf makes an empty cell null, so that an optional attribute can take the cell as it is.
func mapOf(rows map[string]spreadsheet.Row) types.Map {
	values := make(map[string]attr.Value, len(rows))
	for key, row := range rows {
		cells := make(map[string]attr.Value, len(row))
		for column, text := range row {
			cells[column] = types.StringPointerValue(bridge.OrNull(text))
		}
		values[key] = types.MapValueMust(types.StringType, cells)
	}
	return types.MapValueMust(rowType, values)
}
