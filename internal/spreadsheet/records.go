package spreadsheet

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strings"
	"unicode"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// This file turns a file's bytes into rows of cells.

// workbookPrefixes begin an .xlsx or .ods file, and an .xls file.
var workbookPrefixes = [][]byte{[]byte("PK\x03\x04"), []byte("\xd0\xcf\x11\xe0")}

var lineEnds = strings.NewReplacer("\r\r\n", "\n", "\r\n", "\n", "\r", "\n")

// decode reads UTF-8, or UTF-16 with a byte order mark. Any other byte becomes U+FFFD, which matters only in a cell that is read.
func decode(content []byte) (string, error) {
	for _, prefix := range workbookPrefixes {
		if bytes.HasPrefix(content, prefix) {
			return "", errors.New("the file is a workbook, and not CSV. " + saveAsUTF8)
		}
	}
	text, _, err := transform.Bytes(textunicode.BOMOverride(textunicode.UTF8.NewDecoder()), content)
	if err != nil || bytes.IndexByte(text, 0) >= 0 {
		return "", errors.New("the file is not text in UTF-8, or in UTF-16 with a byte order mark. " + saveAsUTF8)
	}
	return lineEnds.Replace(string(text)), nil
}

const saveAsUTF8 = `Save it as "CSV UTF-8"`

// record is one row of the file.
type record struct {
	// number is the row's as a spreadsheet shows it: blank rows count, and a cell with line breaks is in one row.
	number int
	cells  []string
	// err says why the row could not be split into cells.
	err error
}

// cell is empty beyond the row's end, since some spreadsheets leave out a row's last empty cells.
func (r record) cell(index int) string {
	if index >= len(r.cells) {
		return ""
	}
	return r.cells[index]
}

func (r record) isBlank() bool { return r.err == nil && strings.Join(r.cells, "") == "" }

func (r record) errorf(format string, args ...any) error {
	return fmt.Errorf("row %d %s", r.number, fmt.Sprintf(format, args...))
}

func newReader(text string, separator rune) *csv.Reader {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma, reader.FieldsPerRecord = separator, -1
	reader.TrimLeadingSpace = separator != '\t' // or it would take the tab of an empty cell for a space
	return reader
}

// records yields each row that is not blank.
func records(text string, separator rune) iter.Seq[record] {
	return func(yield func(record) bool) {
		reader, breaksInCells := newReader(text, separator), 0
		for {
			from := reader.InputOffset()
			cells, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return
			}
			var row record
			if misquoted := (*csv.ParseError)(nil); errors.As(err, &misquoted) {
				row.number = misquoted.StartLine - breaksInCells
				if cells = splitLeniently(text[from:reader.InputOffset()], separator); cells == nil {
					row.err = row.errorf(`has a quotation mark that does not close its cell. Put the whole cell in quotation marks, and write each one inside it as ""`)
				}
			} else {
				line, _ := reader.FieldPos(0)
				row.number = line - breaksInCells
			}
			for _, cell := range cells {
				breaksInCells += strings.Count(cell, "\n")
				row.cells = append(row.cells, clean(cell))
			}
			if !row.isBlank() && !yield(row) {
				return
			}
		}
	}
}

var spaceAfterQuote = regexp.MustCompile(`" +([,;\t|\n])`)

// splitLeniently reads one line that has a quotation mark inside a plain cell, as in 3.5" disks, or spaces after a quoted
// cell. It gives nil if a quoted cell is left open. A reader that was lenient throughout would take the rows below for
// the rest of that cell.
func splitLeniently(line string, separator rune) []string {
	line = strings.Trim(line, "\n")
	if strings.Contains(line, "\n") {
		return nil
	}
	reader := newReader(spaceAfterQuote.ReplaceAllString(line+"\n", `"$1`), separator)
	reader.LazyQuotes = true
	cells, err := reader.Read()
	if err != nil {
		return nil
	}
	for _, cell := range cells {
		// The first is a cell that ran to the end of the line, and the second one that may have run into the next cell.
		if strings.Contains(cell, "\n") || strings.Contains(cell, `"`) && strings.ContainsRune(cell, separator) {
			return nil
		}
	}
	return cells
}

// clean removes spaces and invisible characters around a cell, and the formula ="007" by which exports keep a number as text.
func clean(cell string) string {
	cell = strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.In(r, unicode.Cc, unicode.Cf) })
	if inner, isFormula := strings.CutPrefix(cell, `="`); isFormula && strings.Count(inner, `"`) == 1 && strings.HasSuffix(inner, `"`) {
		return strings.TrimSuffix(inner, `"`)
	}
	return cell
}
