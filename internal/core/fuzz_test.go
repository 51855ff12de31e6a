package core

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// An id that is accepted must survive each of the forms in which it is stored.
func FuzzID(f *testing.F) {
	for _, seed := range []string{"infra/r1n1", " r1n1.example\r\n", "a/b/c", "a~b", "/", "A/b", "a/b c", "é/x", "", strings.Repeat("a", MaxNameLength)} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if named, ok := ParseNodeName(text); ok {
			require.Equal(t, text, named.NodeName())
		}
		id, err := ParseID(text, "default")
		if err != nil {
			return
		}
		again, err := ParseID(id.String(), "other")
		require.NoError(t, err)
		require.Equal(t, id, again)

		named, ok := ParseNodeName(id.NodeName())
		require.True(t, ok && named == id && len(id.NodeName()) <= 255)

		kept, uid, ok := (&Node{Retired: true, RetiredReason: keptReason(id, "some-uid")}).KeptFor()
		require.True(t, ok && kept == id && uid == "some-uid")
	})
}
