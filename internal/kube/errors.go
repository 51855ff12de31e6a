package kube

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	utilnet "k8s.io/apimachinery/pkg/util/net"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core"
	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/internal/core/spec"
)

// Error is Kubernetes' reason, without secrets, and what to do about it.
type Error struct{ reason, advice string }

var _ core.Adviser = (*Error)(nil)

func (e *Error) Error() string { return e.reason }

// Advice implements core.Adviser.
func (e *Error) Advice() string { return e.advice }

func (c *Cluster) explain(ctx context.Context, err error) *Error {
	if apierrors.HasStatusCause(err, metav1.CauseTypeFieldValueInvalid) && strings.Contains(err.Error(), "metadata.uid") {
		return &Error{reason: "another Node has taken this name since the listing", advice: "Apply again."}
	}
	reason := err.Error()
	if c.token != "" {
		reason = strings.ReplaceAll(reason, c.token, spec.Mask) // a proxy's error page may quote the request
	}
	return &Error{reason: spec.RedactURLs(reason), advice: advice(ctx, err)}
}

func advice(ctx context.Context, err error) string {
	var untrusted *tls.CertificateVerificationError
	switch {
	case apierrors.IsUnauthorized(err):
		return "Kubernetes did not accept the credentials. Check the token or the kubeconfig's user, which may have expired."
	case apierrors.IsForbidden(err):
		return "The user needs get, list and patch on nodes, through a ClusterRoleBinding, and no admission policy may forbid the change."
	case errors.As(err, &untrusted):
		return "Set the provider's kubernetes.cluster_ca_certificate to the cluster's CA, and use an address that its certificate names."
	case errors.Is(ctx.Err(), context.Canceled):
		return "Apply again to continue."
	case ctx.Err() != nil || mayPass(err):
		return "Check that the API server is up at this address, then apply again, with longer timeouts if need be."
	}
	return "Correct the cause, then apply again."
}

// mayPass reports whether trying again can help.
func mayPass(err error) bool {
	var status apierrors.APIStatus
	if errors.As(err, &status) {
		return status.Status().Code >= http.StatusInternalServerError || apierrors.IsTooManyRequests(err)
	}
	var network *net.OpError
	return errors.As(err, &network) && network.Op == "dial" ||
		utilnet.IsTimeout(err) || utilnet.IsProbableEOF(err) || utilnet.IsConnectionReset(err) || utilnet.IsHTTP2ConnectionLost(err)
}
