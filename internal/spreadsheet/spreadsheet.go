// Package spreadsheet reads a table that a spreadsheet has saved as CSV, or that somebody has typed. A row that went
// missing would destroy its host, so whatever could mean two things is an error that names the row.
package spreadsheet

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

const (
	// MaxBytes limits the size of a file.
	MaxBytes = 16 << 20
	// MaxRows limits its rows.
	MaxRows = 100_000
	// maxProblems is how many rows one error names.
	maxProblems = 10
)

// Columns are those to read. The file must have a heading for each, and may have any others.
type Columns struct {
	// Key is the column whose cell names the row.
	Key string
	// Required columns have text in every row, and MayBeEmpty columns need not.
	Required, MayBeEmpty []string
}

func (c Columns) all() []string { return slices.Concat([]string{c.Key}, c.Required, c.MayBeEmpty) }

// Check refuses names that no heading could match, or that one heading would match twice.
func (c Columns) Check() error {
	seen := map[string]string{}
	for _, column := range c.all() {
		if fold(column) == "" {
			return fmt.Errorf("%s cannot name a column, since it has no letter or digit", quoted(column))
		} else if earlier, twice := seen[fold(column)]; twice {
			return fmt.Errorf("%s and %s name the same column. Give each column once", quoted(earlier), quoted(column))
		}
		seen[fold(column)] = column
	}
	return nil
}

// Row has the text of each column's cell.
type Row map[string]string

// Read gives a file's rows by their keys, which are in lower case. Its error has a line for each of the first rows that are wrong.
func Read(content []byte, columns Columns) (map[string]Row, error) {
	if len(content) > MaxBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB", MaxBytes>>20)
	}
	text, err := decode(content)
	if err != nil {
		return nil, err
	}
	head, err := findHeadings(text, columns.all())
	if err != nil {
		return nil, err
	}
	t := &table{columns: columns, headings: head, rows: map[string]Row{}, numbers: map[string]int{}}
	var problems []error
	for row := range records(text, head.separator) {
		if err := t.add(row); err != nil && len(problems) == maxProblems {
			return nil, errors.Join(append(problems, errors.New("and there are more"))...)
		} else if err != nil {
			problems = append(problems, err)
		}
		if len(t.rows) > MaxRows {
			return nil, fmt.Errorf("the file has more than %d rows", MaxRows)
		}
	}
	if len(problems) > 0 {
		return nil, errors.Join(problems...)
	}
	return t.rows, nil
}

// table collects the rows of one file.
type table struct {
	columns  Columns
	headings headings
	rows     map[string]Row
	// numbers has the number of the row with each key.
	numbers map[string]int
}

func (t *table) cell(row record, column string) string {
	return row.cell(t.headings.positions[column][0])
}

// add takes the next row of the file. It passes over titles, headings and cleared rows.
func (t *table) add(row record) error {
	switch {
	case row.number < t.headings.number:
		return t.checkTitle(row)
	case row.err != nil:
		return row.err
	case t.isHeadings(row):
		return t.checkRepeatedHeadings(row)
	}
	if err := t.checkWidth(row); err != nil || t.isCleared(row) {
		return err
	}
	values := Row{}
	for _, column := range t.columns.all() {
		cell := t.cell(row, column)
		if cell == "" && !slices.Contains(t.columns.MayBeEmpty, column) {
			return row.errorf("has no %s, only %s. Fill it in, or delete the row", column, quoted(filled(row.cells)...))
		} else if harm := harmTo(cell); harm != "" {
			return row.errorf("has %s for %s, %s", quoted(cell), column, harm)
		}
		values[column] = cell
	}
	key := strings.ToLower(values[t.columns.Key])
	if first, taken := t.numbers[key]; taken {
		return row.errorf("has the same %s as row %d: %s. Rename or delete one", t.columns.Key, first, quoted(key))
	}
	t.rows[key], t.numbers[key] = values, row.number
	return nil
}

func filled(cells []string) []string {
	return slices.DeleteFunc(slices.Clone(cells), func(cell string) bool { return cell == "" })
}

// isCleared reports whether the row has text only in columns that are not read, as when a formula has been filled down.
// A cell with a whole row's worth of separators is a row that was not split, so it must not be passed over.
func (t *table) isCleared(row record) bool {
	holdsRow := func(cell string) bool {
		return slices.ContainsFunc(separators, func(separator rune) bool {
			return strings.Count(cell, string(separator)) >= max(len(t.headings.positions)-1, 1)
		})
	}
	hasText := func(column string) bool { return t.cell(row, column) != "" }
	return !slices.ContainsFunc(t.columns.all(), hasText) && !slices.ContainsFunc(row.cells, holdsRow)
}

// checkTitle refuses a row above the headings that would pass as data, which is what a sort that included the headings leaves.
// A title may have two cells, such as "Exported" and a date, so it takes three, or every column if there are fewer.
func (t *table) checkTitle(row record) error {
	count := 0
	for _, column := range t.columns.all() {
		if t.cell(row, column) != "" {
			count++
		} else if !slices.Contains(t.columns.MayBeEmpty, column) {
			return nil
		}
	}
	if count < min(3, len(t.headings.positions)) {
		return nil
	}
	return row.errorf("looks like data, and is above the headings in row %d. Move it below them, or delete it", t.headings.number)
}

// isHeadings reports whether the row names every column. Joined exports have several such rows.
func (t *table) isHeadings(row record) bool {
	key := fold(t.columns.Key)
	namesKey := slices.ContainsFunc(row.cells, func(cell string) bool { return fold(cell) == key })
	return namesKey && len(positionsIn(row, t.columns.all())) == len(t.headings.positions)
}

func (t *table) checkRepeatedHeadings(row record) error {
	if !maps.EqualFunc(positionsIn(row, t.columns.all()), t.headings.positions, slices.Equal) {
		return row.errorf("has the headings of row %d in another order. Give the whole file one order", t.headings.number)
	}
	return nil
}

// checkWidth refuses text that has no heading above it. A separator inside a cell has then moved the cells after it.
func (t *table) checkWidth(row record) error {
	for index := len(t.headings.cells); index < len(row.cells); index++ {
		if row.cells[index] != "" {
			return row.errorf("has %s in column %s, beyond the last heading. If a cell contains %q, put that cell in quotation marks",
				quoted(row.cells[index]), letters(index), string(t.headings.separator))
		}
	}
	return nil
}

var (
	formulaError  = regexp.MustCompile(`^(#N/A|#NAME\?|#[A-Z/0]+!|#{3,}|Err:\d{3})$`)
	roundedNumber = regexp.MustCompile(`^\d([.,]\d+)?E\+\d+$`)
)

// harmTo says what a spreadsheet has done to a cell that cannot be undone here. It is empty for a good cell.
func harmTo(cell string) string {
	switch {
	case strings.ContainsRune(cell, utf8.RuneError):
		return "which is not UTF-8. " + saveAsUTF8
	case formulaError.MatchString(cell):
		return "which is a formula's error. Correct the formula"
	case roundedNumber.MatchString(cell):
		return "which a spreadsheet has taken for a number and rounded. Format the column as text, and enter the value again"
	}
	return ""
}
