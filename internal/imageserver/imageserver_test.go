package imageserver

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-log/tflogtest"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func disk(w http.ResponseWriter, r *http.Request) {
	http.ServeContent(w, r, "", time.Time{}, bytes.NewReader(make([]byte, 1<<16)))
}

func check(t *testing.T, imageURL, checksumURL string) step.ImageCheck {
	answer, err := new(Checker).Check(t.Context(), step.CheckImage{URL: imageURL, ChecksumURL: checksumURL})
	require.NoError(t, err)
	return answer
}

func TestOnlyADefiniteAnswerCounts(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		status, _ := strconv.Atoi(r.URL.Path[1:])
		w.WriteHeader(status)
		_, _ = io.WriteString(w, "<!DOCTYPE html><title>Log in</title>")
	})
	assert.Equal(t, "404 Not Found", check(t, server+"/404", "").Image.Missing)
	assert.Equal(t, "410 Gone", check(t, "file:///srv/a.img", server+"/410").Checksums.Missing)
	assert.True(t, check(t, server+"/200", "").Image.WebPage)
	assert.Equal(t, "403 Forbidden", check(t, server+"/403?X-Amz-Signature=expired", "").Image.Denied)
	for _, status := range []string{"401", "403", "405", "416", "429", "500", "503"} {
		file := check(t, server+"/"+status, "").Image
		assert.Contains(t, file.NoAnswer, status)
		assert.Equal(t, step.WebFile{NoAnswer: file.NoAnswer}, file)
	}
}

func TestNoAnswerIsLoggedWithoutSecrets(t *testing.T) {
	server := serve(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	var log bytes.Buffer
	signed := strings.Replace(server, "//", "//user:hush@", 1) + "/a.img?signature=hush"
	answer, err := new(Checker).Check(tflogtest.RootLogger(t.Context(), &log), step.CheckImage{URL: signed})
	require.NoError(t, err)
	assert.False(t, answer.Image.Found)
	assert.Contains(t, log.String(), "could not be checked")
	assert.NotContains(t, log.String()+answer.Image.NoAnswer, "hush")
}

func TestAnEndlessFileIsReadOnlyToTheLimit(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		for err := error(nil); err == nil && r.Method == http.MethodGet; {
			_, err = w.Write(make([]byte, 1<<16))
		}
	})
	answer := check(t, server+"/image", server+"/list")
	assert.Len(t, answer.Image.Head, spec.FormatBytes+1)
	assert.Len(t, answer.Checksums.Head, maxListBytes+1)
	assert.False(t, answer.Checksums.Whole)
}

func TestClaimsShareOneRequestThatOutlivesTheFirstOfThem(t *testing.T) {
	var requests atomic.Int64
	release := make(chan struct{})
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		<-release
		disk(w, r)
	})
	checker, question := new(Checker), step.CheckImage{URL: server + "/image", ChecksumURL: server + "/list"}
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := checker.Check(ended, question)
	close(release)
	require.ErrorIs(t, err, context.Canceled)

	var claims sync.WaitGroup
	for range 20 {
		claims.Go(func() {
			answer, err := checker.Check(t.Context(), question)
			assert.NoError(t, err)
			assert.True(t, answer.Image.Found && answer.Checksums.Whole)
		})
	}
	claims.Wait()
	assert.EqualValues(t, 3, requests.Load(), "a GET and a HEAD for the image, and a GET for the list")
}

func TestARedirectCountsOnlyIfIronicWouldMeetIt(t *testing.T) {
	store := serve(t, func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Referer())
		disk(w, r)
	})
	front := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet || r.URL.Path == "/always" {
			http.Redirect(w, r, store+"/b.img?signature=hush", http.StatusFound)
		}
	})
	assert.Equal(t, store+"/b.img?"+spec.Mask, check(t, front+"/always?signature=hush", "").Image.MovedTo)
	downloadsOnly := check(t, front+"/downloads", "").Image
	assert.True(t, downloadsOnly.Found)
	assert.Empty(t, downloadsOnly.MovedTo)
}

func TestTheServerIsAskedWithHEADToo(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if status, err := strconv.Atoi(r.URL.Path[1:]); err == nil && r.Method == http.MethodHead {
			w.WriteHeader(status)
			return
		}
		disk(w, r)
	})
	for path, probe := range map[string]step.Probe{
		"/plain": {}, "/200": {NoLength: true}, "/403": {Refused: "403 Forbidden"}, "/404": {Refused: "404 Not Found"},
		"/501": {Refused: "501 Not Implemented"}, "/429": {}, "/503": {},
	} {
		answer := check(t, server+path, "")
		assert.Equal(t, probe, answer.Probe, path)
		assert.EqualValues(t, 1<<16, answer.Image.Size)
	}
}

func TestAnEmptyFileMayHaveNoRange(t *testing.T) {
	server := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Range", "bytes */0")
		w.WriteHeader(http.StatusRequestedRangeNotSatisfiable)
	})
	assert.Equal(t, step.WebFile{Found: true, Whole: true}, check(t, server, "").Image)
}

func TestTheCurrentDigestFollowsAListThatWasChecked(t *testing.T) {
	var reads atomic.Int64
	lists := serve(t, func(w http.ResponseWriter, _ *http.Request) {
		if read := reads.Add(1); read < 3 {
			_, _ = io.WriteString(w, strings.Repeat(strconv.FormatInt(read, 10), 64))
		} else {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})
	checker, workload := new(Checker), spec.Workload{URL: "file:///srv/a.img", Checksum: lists}
	assert.Empty(t, checker.CurrentDigest(t.Context(), workload))
	assert.Zero(t, reads.Load(), "a list that is kept from the checks is not asked for")

	_, err := checker.Check(t.Context(), step.CheckImage{URL: workload.URL, ChecksumURL: lists})
	require.NoError(t, err)
	assert.Equal(t, strings.Repeat("2", 64), checker.CurrentDigest(t.Context(), workload))
	assert.Equal(t, strings.Repeat("1", 64), checker.CurrentDigest(t.Context(), workload), "the checked answer serves when the server fails")
}
