package cluster

import (
	"context"
	"path/filepath"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// controllers are those of the controller manager that have a part in a drain.
var controllers = []string{
	"disruption-controller", "replicaset-controller", "daemonset-controller", "namespace-controller", "serviceaccount-controller",
	"node-lifecycle-controller", "persistentvolume-binder-controller", "persistentvolume-attach-detach-controller",
}

// StartControllers adds the real controller manager and scheduler, and waits until the controllers are at work.
func (c *Cluster) StartControllers(ctx context.Context) error {
	const kubeconfig = "admin.kubeconfig"
	if err := c.WriteKubeconfig(filepath.Join(c.dir, kubeconfig)); err != nil {
		return err
	}
	common := []string{"--kubeconfig=" + kubeconfig, "--secure-port=0", "--leader-elect=false"}
	if err := c.run(ctx, "kube-scheduler", common...); err != nil {
		return err
	}
	// The controller manager creates its folder of plug-ins, which by default is under /usr.
	flags := append(common, "--controllers="+strings.Join(controllers, ","), "--flex-volume-plugin-dir=plugins")
	if err := c.run(ctx, "kube-controller-manager", flags...); err != nil {
		return err
	}
	return c.awaitDefaultAccount(ctx, accountNamespace)
}

// AddNamespace creates a namespace, and waits until it can have pods. It needs StartControllers.
func (c *Cluster) AddNamespace(ctx context.Context, name string) error {
	if _, err := Create(ctx, c.Resource("v1", "namespaces"), `{apiVersion: v1, kind: Namespace, metadata: {name: `+name+`}}`); err != nil {
		return err
	}
	return c.awaitDefaultAccount(ctx, name)
}

func (c *Cluster) awaitDefaultAccount(ctx context.Context, namespace string) error {
	return c.waitUntil(ctx, func(ctx context.Context) bool {
		_, err := c.Resource("v1", "serviceaccounts").Namespace(namespace).Get(ctx, "default", metav1.GetOptions{})
		return err == nil
	})
}
