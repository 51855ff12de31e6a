package spreadsheet

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// This file finds the row of headings, which also shows what parts the cells.

var separators = []rune{',', ';', '\t', '|'}

// maxTitleRows limits the search for the headings, so that a file without them is refused quickly.
const maxTitleRows = 100

// headings is a row that may be the one with the headings.
type headings struct {
	record
	separator rune
	// positions has, for each wanted column that the row names, the index of each cell that names it.
	positions map[string][]int
}

// fold keeps only a heading's letters and digits, in lower case. So "BMC address" is the column bmc_address.
func fold(heading string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '#' { // "Rack #" may stand beside "Rack"
			return unicode.ToLower(r)
		}
		return -1
	}, strings.TrimLeft(heading, "#"))
}

// positionsIn finds the columns among a row's cells.
func positionsIn(row record, columns []string) map[string][]int {
	positions := map[string][]int{}
	for index, cell := range row.cells {
		heading := fold(cell)
		for _, column := range columns {
			if heading == fold(column) {
				positions[column] = append(positions[column], index)
			}
		}
	}
	return positions
}

// findHeadings takes the first row that names every column. With none, its error is about the row that comes closest.
func findHeadings(text string, columns []string) (headings, error) {
	var best headings
	for _, separator := range separators {
		for row := range records(text, separator) {
			if row.number > maxTitleRows+1 {
				break
			}
			if positions := positionsIn(row, columns); len(positions) > len(best.positions) {
				best = headings{row, separator, positions}
			}
			if len(best.positions) == len(columns) {
				return best, best.checkUnique(columns)
			}
		}
	}
	if len(best.positions) == 0 {
		return best, fmt.Errorf("no row at the top of the file has the headings %s, parted by commas, semicolons, tabs or bars", strings.Join(columns, ", "))
	}
	missing := slices.DeleteFunc(slices.Clone(columns), func(column string) bool { return best.positions[column] != nil })
	return best, best.errorf("has no heading for %s. Its headings are %s", strings.Join(missing, ", "), quoted(best.cells...))
}

func (h headings) checkUnique(columns []string) error {
	for _, column := range columns {
		if at := h.positions[column]; len(at) > 1 {
			return h.errorf("has a heading for %s in both column %s and column %s. Rename one", column, letters(at[0]), letters(at[1]))
		}
	}
	return nil
}

// letters names a column as a spreadsheet does: A for index 0, and AA for 26.
func letters(index int) string {
	last := string(rune('A' + index%26))
	if index < 26 {
		return last
	}
	return letters(index/26-1) + last
}

// quoted shows cells in a message, cut to a length that can be read.
func quoted(cells ...string) string {
	const maxCells = 20
	var shown []string
	for _, cell := range cells[:min(len(cells), maxCells)] {
		shown = append(shown, fmt.Sprintf("%.60q", cell))
	}
	if len(cells) > maxCells {
		shown = append(shown, "and more")
	}
	return strings.Join(shown, ", ")
}
