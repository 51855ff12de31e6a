package spreadsheet

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

var fleet = Columns{Key: "name", Required: []string{"bmc_address"}, MayBeEmpty: []string{"user", "rack"}}

const (
	head   = "Name,BMC address,User,Rack,Notes\n"
	first  = "A,192.0.2.1,\"x,y;z\",r1,\n"
	second = "b,192.0.2.2,,007,\n"
	plain  = head + first + second
)

func partedBy(separator string) string {
	return strings.ReplaceAll(strings.ReplaceAll(plain, ",", separator), "x"+separator+"y", "x,y")
}

func inUTF16(t *testing.T, order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, err := unicode.UTF16(order, mark).NewEncoder().String(text)
	require.NoError(t, err)
	return encoded
}

func TestEveryWayToSaveATableGivesTheSameRows(t *testing.T) {
	want := map[string]Row{
		"a": {"name": "A", "bmc_address": "192.0.2.1", "user": "x,y;z", "rack": "r1"},
		"b": {"name": "b", "bmc_address": "192.0.2.2", "user": "", "rack": "007"},
	}
	for name, file := range map[string]string{
		"plain": plain, "semicolons": partedBy(";"), "tabs": partedBy("\t"), "bars": partedBy("|"),
		"Excel's hint":         "sep=;\n" + partedBy(";"),
		"byte order mark":      "\uFEFF\"Name\"" + plain[len("Name"):],
		"Unicode text":         inUTF16(t, unicode.LittleEndian, unicode.UseBOM, partedBy("\t")),
		"big-endian":           inUTF16(t, unicode.BigEndian, unicode.UseBOM, plain),
		"Windows-1252 in note": head + first + "b,192.0.2.2,,007,caf\xe9\n",
		"CRLF":                 strings.ReplaceAll(plain, "\n", "\r\n"),
		"CR":                   strings.ReplaceAll(plain, "\n", "\r"),
		"no last line end":     strings.TrimSuffix(plain, "\n"),
		"Ctrl-Z":               plain + "\x1a",
		"titles":               "Fleet, by name and rack\n19\" racks\nExported\t2027-01-03\n\n" + partedBy("\t"),
		"padded title":         "Our fleet,,,,\n,,,,\n" + plain,
		"blank rows":           head + "\n   \n" + first + ",,,,\n" + second + " \t",
		"filled-down column":   plain + ",,,,FALSE\n",
		"empty first column":   "," + head + "," + first + "," + second,
		"headings' spelling":   "# NAME , bmc-Address\u00a0,\"user *\",\"\nRack\",Rack #\n" + first + second,
		"other order":          "Rack,,User,,bmc_address,Name\nr1,,\"x,y;z\",\"two\nlines\",192.0.2.1,A\n007,,,,192.0.2.2,b\n",
		"spaces":               head + " A , 192.0.2.1\u200b, \"x,y;z\" ,r1\u00a0,\n" + second,
		"short and long rows":  head + "A,192.0.2.1,\"x,y;z\",r1\nb,192.0.2.2,,007,,,\n",
		"inches":               head + "A,192.0.2.1,\"x,y;z\",r1,3.5\" disks\nb,192.0.2.2,,007,2.5\" disks\n",
		"number kept as text":  head + first + "b,192.0.2.2,,=\"007\",\n",
		"joined exports":       head + first + "\uFEFF" + head + second,
	} {
		rows, err := Read([]byte(file), fleet)
		assert.NoError(t, err, name)
		assert.Equal(t, want, rows, name)
	}
}

func TestWhatIsUnclearIsRefusedWithItsRow(t *testing.T) {
	const twoLines = "c,192.0.2.3,,,\"two\nlines\"\n"
	for _, c := range []struct{ file, problem string }{
		{"", "no row at the top of the file has the headings name, bmc_address, user, rack"},
		{first + second, "no row at the top"},
		{"PK\x03\x04...", "the file is a workbook"},
		{inUTF16(t, unicode.LittleEndian, unicode.IgnoreBOM, plain), "the file is not text"},
		{"Fleet\nName;BMC;User;Rack\n", `row 2 has no heading for bmc_address. Its headings are "Name", "BMC", "User", "Rack"`},
		{"RACK," + head, "row 1 has a heading for rack in both column A and column E"},
		{first + head + second, "row 1 looks like data, and is above the headings in row 2"},
		{plain + "Rack,Name,User,BMC address\n", "row 4 has the headings of row 1 in another order"},
		{head + twoLines + "\n" + first + "a,192.0.2.9\n", `row 5 has the same name as row 4: "a"`},
		{head + ",192.0.2.2,,,\n", `row 2 has no name, only "192.0.2.2"`},
		{plain + "Total: 2,,,,\n", `row 4 has no bmc_address, only "Total: 2"`},
		{head + "a;192.0.2.1;x;r1;\n", "row 2 has no bmc_address"},
		{"Id," + head + "1;a;192.0.2.1;x;r1;\n", "row 2 has no name"},
		{head + "a,192.0.2.1,x,y,r1,new\n", `row 2 has "new" in column F, beyond the last heading`},
		{head + twoLines + "a,192.0.2.1,,,\"open\n" + second, "row 3 has a quotation mark that does not close"},
		{head + "a,192.0.2.1,,,\"open\n" + first, "row 2 has a quotation mark"},
		{head + "a,192.0.2.1,\"x\"y,\"r1\",\n", "row 2 has a quotation mark"},
		{head + "a,192.0.2.1,,3\",\"open\n" + second, "row 2 has a quotation mark"},
		{head + "a,192.0.2.1,,Z\xfcrich\n", "row 2 has \"Z\uFFFDrich\" for rack, which is not UTF-8"},
		{head + "a,#REF!\n", `row 2 has "#REF!" for bmc_address, which is a formula's error`},
		{head + "a,192.0.2.1,,5.254E+11\n", `row 2 has "5.254E+11" for rack, which a spreadsheet has taken for a number`},
		{head + "a\nb\n", "row 2 has no bmc_address, only \"a\". Fill it in, or delete the row\nrow 3 has"},
		{head + strings.Repeat("a\n", 50), "row 11 has no bmc_address, only \"a\". Fill it in, or delete the row\nand there are more"},
		{strings.Repeat(" ", MaxBytes+1), "larger than 16 MiB"},
	} {
		rows, err := Read([]byte(c.file), fleet)
		assert.ErrorContains(t, err, c.problem)
		assert.Nil(t, rows, c.problem)
	}
}

func TestAFileHasAtMostMaxRows(t *testing.T) {
	file := []byte("name\n")
	for number := range MaxRows {
		file = fmt.Appendln(file, number)
	}
	rows, err := Read(file, Columns{Key: "name"})
	require.NoError(t, err)
	assert.Len(t, rows, MaxRows)
	_, err = Read(append(file, "more"...), Columns{Key: "name"})
	assert.ErrorContains(t, err, "more than 100000 rows")
}

func TestColumnsMustBeToldApart(t *testing.T) {
	assert.NoError(t, fleet.Check())
	assert.ErrorContains(t, Columns{Key: " "}.Check(), "no letter or digit")
	assert.ErrorContains(t, Columns{Key: "name", MayBeEmpty: []string{"Name"}}.Check(), `"name" and "Name" name the same column`)
}
