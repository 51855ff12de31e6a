package ironic

import (
	"context"
	"errors"
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/step"
)

func usualBody(reason string) string {
	return fmt.Sprintf(`{"error_message": %q}`, fmt.Sprintf(`{"faultcode": "Client", "faultstring": %q, "debuginfo": null}`, reason))
}

func TestClassifyReply(t *testing.T) {
	client := New(Config{Endpoint: "http://ironic.example"})
	for _, c := range []struct {
		status int
		body   string
		kind   Kind
		class  error
		reason string
	}{
		{409, usualBody("Node a is locked by host b, please retry"), Locked, step.ErrBusy, "Node a is locked by host b, please retry"},
		{409, usualBody("Node a can not be updated while a state transition is in progress."), InTransition, step.ErrBusy, "transition"},
		{409, usualBody("Node a is associated with instance b."), Associated, step.ErrConflict, "associated"},
		{409, usualBody("A node with name a already exists."), NameTaken, step.ErrConflict, "already exists"},
		{400, usualBody(`The requested action "active" can not be performed on node "a" while it is in state "enroll".`), Outdated, step.ErrConflict, `"enroll"`},
		{503, usualBody("lack of free conductor workers"), Overloaded, step.ErrBusy, "workers"},
		{503, "<html>upstream down</html>", Unreachable, step.ErrNoAnswer, "503 Service Unavailable"},
		{404, usualBody("Node a could not be found."), NotFound, step.ErrConflict, "could not be found"},
		{404, "not found", WrongServer, nil, "is not Ironic"},
		{401, `{"error": {"message": "Incorrect username or password", "code": 401}}`, Unauthorized, nil, "Incorrect username or password"},
		{403, usualBody("Node a is protected and cannot be undeployed"), Rejected, nil, "is protected"},
		{406, `{"error_message": "{\"code\": 406, \"title\": \"Not Acceptable\", \"description\": \"Version 1.999 was requested\"}"}`, Rejected, nil, "Version 1.999"},
		{500, usualBody("Data too long [SQL: UPDATE nodes SET secret]"), Internal, step.ErrConflict, "Data too long"},
	} {
		got := client.classifyReply(c.status, []byte(c.body))
		assert.Equal(t, c.kind, got.Kind, c.body)
		assert.Contains(t, got.Reason, c.reason)
		assert.NotRegexp(t, "faultstring|SQL|<html>", got.Reason)
		for _, class := range []error{step.ErrBusy, step.ErrNoAnswer, step.ErrConflict} {
			assert.Equal(t, errors.Is(class, c.class), errors.Is(got, class), "%s as %v", c.body, class)
		}
	}
}

func TestRetry(t *testing.T) {
	attempts := func(ctx context.Context, errs ...error) (int, error) {
		count := 0
		err := retry(ctx, func() error { count++; return errs[min(count, len(errs))-1] })
		return count, err
	}
	count, err := attempts(t.Context(), &Error{Kind: Locked}, &Error{Kind: Unreachable}, nil)
	assert.NoError(t, err)
	assert.Equal(t, 3, count)

	count, _ = attempts(t.Context(), &Error{Kind: Unauthorized})
	assert.Equal(t, 1, count)

	count, _ = attempts(t.Context(), &Error{Kind: Internal})
	assert.Equal(t, maxInternalErrors, count)

	ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
	defer cancel()
	_, err = attempts(ctx, &Error{Kind: Unreachable, Reason: "connection refused"})
	assert.EqualError(t, err, "connection refused", "the deadline ends it, and the real cause is kept")
}

func TestSecretsAreRedacted(t *testing.T) {
	var s secrets
	s.add("#cloud-config\npassword: hunter2\n")
	assert.Equal(t, `'******\n******' is not valid at http://a/b?******`, s.redact(`'#cloud-config\npassword: hunter2' is not valid at http://a/b?sig=1`))
}

func TestParseEndpoint(t *testing.T) {
	for _, text := range []string{"http://a:6385", "HTTP://a:6385/", " http://a:6385/v1\n", "http://a:6385/v1/"} {
		endpoint, err := ParseEndpoint(text)
		assert.NoError(t, err)
		assert.Equal(t, "http://a:6385", endpoint)
	}
	for _, text := range []string{"a:6385", "http://u:hunter2@a", "http://"} {
		_, err := ParseEndpoint(text)
		if assert.Error(t, err) {
			assert.NotContains(t, err.Error(), "hunter2")
		}
	}
}
