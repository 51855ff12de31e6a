package imageserver

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

const chunkBytes = 1 << 16

// slowServer serves an image of zeros, and pauses before each chunk of a whole download.
type slowServer struct {
	chunks    int
	pause     time.Duration
	downloads atomic.Int64
}

func (s *slowServer) RoundTrip(r *http.Request) (*http.Response, error) {
	whole := r.Method == http.MethodGet && r.Header.Get("Range") == ""
	if whole {
		s.downloads.Add(1)
	}
	body, sender := io.Pipe()
	go func() {
		var err error
		for sent := 0; sent < s.chunks && err == nil; sent++ {
			if whole {
				select {
				case <-time.After(s.pause):
				case <-r.Context().Done():
					sender.CloseWithError(r.Context().Err())
				}
			}
			_, err = sender.Write(make([]byte, chunkBytes))
		}
		sender.CloseWithError(err)
	}()
	return &http.Response{StatusCode: http.StatusOK, ContentLength: int64(s.chunks * chunkBytes), Body: body, Request: r}, nil
}

var hashQuestion = step.CheckImage{URL: "http://images.example/a.img", Hash: "sha256"}

func TestClaimsShareOneDownloadOfAnImage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &slowServer{chunks: 5, pause: 20 * time.Second}
		checker := &Checker{Transport: server}
		first, err := checker.Check(t.Context(), step.CheckImage{URL: hashQuestion.URL})
		require.NoError(t, err)
		assert.True(t, first.CanHash)
		assert.Zero(t, server.downloads.Load(), "only a question with an algorithm reads the whole image")

		interrupted, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		_, err = checker.Check(interrupted, hashQuestion)
		require.ErrorIs(t, err, context.Canceled)

		var claims sync.WaitGroup
		for range 20 {
			claims.Go(func() {
				answer, err := checker.Check(t.Context(), hashQuestion)
				assert.NoError(t, err)
				assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(make([]byte, 5*chunkBytes))), answer.Digest)
				assert.False(t, answer.CanHash)
			})
		}
		claims.Wait()
		assert.EqualValues(t, 2, server.downloads.Load(), "the interrupted one, and one more")
	})
}

func TestASlowDownloadLeavesTheRunItsTime(t *testing.T) {
	for problem, server := range map[string]*slowServer{
		"would take more than 5m0s": {chunks: 1000, pause: time.Second},
		"stalled":                   {chunks: 2, pause: time.Hour},
	} {
		synctest.Test(t, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Minute)
			defer cancel()
			started := time.Now()
			answer, err := (&Checker{Transport: server}).Check(ctx, hashQuestion)
			require.NoError(t, err)
			assert.Empty(t, answer.Digest)
			assert.Contains(t, answer.NotHashed, problem)
			assert.Equal(t, stallTime, time.Since(started))
		})
	}
}
