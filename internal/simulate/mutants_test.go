package simulate

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

var mutants = flag.Bool("mutants", false, "build the provider without each guard, and search for a broken promise")

const moduleRoot = "../.."

// mutant is a patch that takes one guard out of the provider. In its file, "--- PATH" names a source file. The lines that
// follow with "-" are replaced by those with "+", and lines with a space are context. Any other line is a comment.
type mutant struct {
	hunks []hunk
	// only is from a line "Only: REGEXP". It saves time by skipping the seeds that cannot show the fault, which still
	// count towards the limit.
	only string
}

type hunk struct{ path, before, after string }

func readMutant(t *testing.T, path string) (m mutant) {
	text, err := os.ReadFile(path)
	require.NoError(t, err)
	for line := range strings.Lines(strings.ReplaceAll(string(text), "\r\n", "\n")) {
		if source, begins := strings.CutPrefix(line, "--- "); begins {
			m.hunks = append(m.hunks, hunk{path: strings.TrimSpace(source)})
		} else if pattern, narrows := strings.CutPrefix(line, "Only: "); narrows {
			m.only = strings.TrimSpace(pattern)
		} else if len(m.hunks) > 0 {
			last := &m.hunks[len(m.hunks)-1]
			if line[0] == '-' || line[0] == ' ' {
				last.before += line[1:]
			}
			if line[0] == '+' || line[0] == ' ' {
				last.after += line[1:]
			}
		}
	}
	require.NotEmpty(t, m.hunks)
	return m
}

// apply returns the patched text of each source file, by its absolute path.
func (m mutant) apply(t *testing.T) map[string]string {
	sources := map[string]string{}
	for _, h := range m.hunks {
		path, err := filepath.Abs(filepath.Join(moduleRoot, h.path))
		require.NoError(t, err)
		text, err := os.ReadFile(path)
		require.NoError(t, err)
		source := cmp.Or(sources[path], strings.ReplaceAll(string(text), "\r\n", "\n"))
		require.Equal(t, 1, strings.Count(source, h.before), "%s must have these lines once. Bring the patch up to date:\n%s", h.path, h.before)
		sources[path] = strings.Replace(source, h.before, h.after, 1)
	}
	return sources
}

// build compiles this package's tests with the mutant, and returns the binary.
func (m mutant) build(t *testing.T) string {
	folder, replacements := t.TempDir(), map[string]string{}
	for path, source := range m.apply(t) {
		replacements[path] = filepath.Join(folder, strconv.Itoa(len(replacements))+".go")
		require.NoError(t, os.WriteFile(replacements[path], []byte(source), 0o644))
	}
	overlay, err := json.Marshal(map[string]any{"Replace": replacements})
	require.NoError(t, err)
	overlayPath, binary := filepath.Join(folder, "overlay.json"), filepath.Join(folder, "mutant.test")
	require.NoError(t, os.WriteFile(overlayPath, overlay, 0o644))
	output, err := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-overlay", overlayPath, "-o", binary, ".").CombinedOutput()
	require.NoError(t, err, "%s", output)
	return binary
}

func TestEveryMutantStillFitsTheCode(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join("testdata", "mutants", "*.patch"))
	require.NoError(t, err)
	require.NotEmpty(t, paths)
	for _, path := range paths {
		require.NotEmpty(t, readMutant(t, path).apply(t), path)
	}
}

var failedSeed = regexp.MustCompile(`seed (\d+), history (\d+) ` + brokenWords + `\s+(.*)`)

func TestEveryMutantIsNoticed(t *testing.T) {
	if !*mutants {
		t.Skip("set -mutants, or run: make test-mutants")
	}
	paths, err := filepath.Glob(filepath.Join("testdata", "mutants", "*.patch"))
	require.NoError(t, err)
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".patch"), func(t *testing.T) {
			m := readMutant(t, path)
			binary := m.build(t)
			first := cmp.Or(*firstSeed, 1+rand.Uint64N(1e9))
			// The limit is a number of seeds, so that a busy machine does not fail the test. The rarest faults need about 10,000.
			last, began := first+uint64(cmp.Or(*histories, 30000)), time.Now()
			for seed := first; seed < last; seed++ {
				output, err := exec.CommandContext(t.Context(), binary, "-test.run=TestSearch", "-test.timeout=30m", "-no-shrink", "-only="+m.only,
					fmt.Sprint("-seed=", seed), fmt.Sprint("-histories=", last-seed)).CombinedOutput()
				found := failedSeed.FindStringSubmatch(string(output))
				if found == nil {
					require.NoError(t, err, "%s", output)
					break
				}
				// A history that also fails with the guard in place shows nothing about the guard.
				if seed, _ = strconv.ParseUint(found[1], 10, 64); Run(t, Generate(seed), Options{}).Violation == nil {
					t.Logf("noticed in history %d, after %s, by seed %d: %s", seed-first+1, time.Since(began).Round(time.Second), seed, found[3])
					return
				}
			}
			t.Errorf("not noticed in the histories from seed %d to %d", first, last-1)
		})
	}
}
