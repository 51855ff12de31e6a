package acceptance

import (
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// csvReading is what the CSV example makes of one file.
type csvReading struct {
	Rows     map[string][]map[string]string
	Problems []string
}

// readAsTheCSVExample repeats the example's locals for each file, so that one run of the CLI reads them all.
func readAsTheCSVExample(t *testing.T, files []string) []csvReading {
	s := offline(t, "tofu")
	s.copyExample("csv-fleet")
	_, locals, _ := strings.Cut(s.readFile("main.tf"), "\nlocals {\n")
	locals, _, _ = strings.Cut(locals, "\n}\n")
	var config, results strings.Builder
	for i, content := range files {
		prefix := fmt.Sprintf("file%d_", i)
		s.writeFile(prefix+".csv", content)
		own := strings.NewReplacer("local.", "local."+prefix, "var.csv_file", `"`+prefix+`.csv"`).Replace(locals)
		fmt.Fprintf(&config, "locals {\n%s\n}\n", localName.ReplaceAllString(own, prefix+"$1 ="))
		fmt.Fprintf(&results, "{ rows = local.%srows, problems = local.%[1]sproblems },", prefix)
	}
	s.writeFile("main.tf", config.String()+"output \"read\" { value = ["+results.String()+"] }\n")
	s.expect(0, "apply", "-auto-approve")
	var state struct {
		Outputs struct{ Read struct{ Value []csvReading } }
	}
	require.NoError(t, json.Unmarshal([]byte(s.readFile("terraform.tfstate")), &state))
	require.Len(t, state.Outputs.Read.Value, len(files))
	return state.Outputs.Read.Value
}

var localName = regexp.MustCompile(`(?m)^  (\w+) +=`)

const (
	csvHeadings = "Name,BMC address,BMC user,MAC address,Rack\n"
	csvRow      = "a,192.0.2.1,\"x,y;z\",525400000001,r1\n"
)

func TestCSVFleetExampleReadsWhatSpreadsheetsWrite(t *testing.T) {
	t.Parallel()
	partedBy := func(separator string) string {
		return strings.ReplaceAll(csvHeadings+"a,192.0.2.1,", ",", separator) + `"x,y;z"` + separator + "525400000001" + separator + "r1\n"
	}
	files := []string{
		csvHeadings + csvRow, partedBy(";"), partedBy("\t"), "sep=;\n" + partedBy(";"),
		"Fleet, by BMC address and rack\n\n" + partedBy("\t"), "Our fleet,,,,\r\n,,,,\r\n" + csvHeadings + csvRow,
		csvHeadings + "   \n" + csvRow + " \t", strings.ReplaceAll(csvHeadings+csvRow, "\n", "\r"),
		"," + csvHeadings + "," + csvRow,
		"\"BMC user\",\"Notes, old\",,\" bmc ADDRESS\",,Rack,Name,MAC address\n\"x,y;z\",\"two\nlines\",,192.0.2.1,,r1,a,525400000001",
	}
	want := map[string][]map[string]string{
		"a": {{"name": "a", "bmc address": "192.0.2.1", "bmc user": "x,y;z", "mac address": "525400000001", "rack": "r1"}},
	}
	for i, read := range readAsTheCSVExample(t, files) {
		assert.Equal(t, want, read.Rows, files[i])
		assert.Empty(t, read.Problems, files[i])
	}
}

func TestCSVFleetExampleNamesWhatIsWrong(t *testing.T) {
	t.Parallel()
	problems := map[string]string{
		"": "these headings: name, bmc address, bmc user, mac address, rack.",
		strings.Replace(csvHeadings, "MAC address", "MAC", 1) + csvRow: "these headings: mac address.",
		"Rack," + csvHeadings + "r2," + csvRow:                         "these headings: rack.",
		csvHeadings + csvRow + "A" + csvRow[1:]:                        "2 rows have the name a.",
		csvHeadings + ",192.0.2.2,,,\n":                                `The row with "192.0.2.2" has no name.`,
		csvHeadings + csvRow + "Total: 1,,,,\n":                        "The row total: 1 has no BMC address.",
	}
	files := slices.Collect(maps.Keys(problems))
	for i, read := range readAsTheCSVExample(t, files) {
		if assert.Len(t, read.Problems, 1, files[i]) {
			assert.Contains(t, read.Problems[0], problems[files[i]])
		}
	}
}
