package main

import (
	"context"
	"path/filepath"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/terraformproviderbaremetal/terraform-provider-baremetal/lab/internal/cluster"
)

const kubeconfigPath = labDir + "/kubeconfig"

// populateCluster gives a cluster a Node for each server, and adds its kubeconfig to the manifest.
func populateCluster(ctx context.Context, kubernetes *cluster.Cluster, contents *manifest) (err error) {
	for _, server := range contents.Servers {
		node := &unstructured.Unstructured{}
		node.SetAPIVersion("v1")
		node.SetKind("Node")
		node.SetName(server.Name)
		if _, err := kubernetes.Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
			return err
		}
	}
	if contents.Kubeconfig, err = filepath.Abs(kubeconfigPath); err != nil {
		return err
	}
	return kubernetes.WriteKubeconfig(contents.Kubeconfig)
}
