package cluster

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
)

const auditLog = "audit.log"

// auditPolicy logs a request before it is served, so that a client that has ended has nothing still to be logged.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - {level: None, userGroups: ["system:masters"]}
  - {level: Metadata}
`

// Request is one request that the API server received, whether or not it was allowed.
type Request struct {
	// Verb is Kubernetes' own: "list", "patch".
	Verb string `json:"verb"`
	URI  string `json:"requestURI"`
}

// Requests reads a user's requests from the audit log, in order of arrival.
func (c *Cluster) Requests(user string) ([]Request, error) {
	log, err := os.ReadFile(filepath.Join(c.dir, auditLog))
	if err != nil {
		return nil, err
	}
	var requests []Request
	// Another user's request may be half written.
	for line := range bytes.Lines(log[:bytes.LastIndexByte(log, '\n')+1]) {
		var event struct {
			Request
			User struct {
				Name string `json:"username"`
			} `json:"user"`
		}
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, err
		}
		if event.User.Name == user {
			requests = append(requests, event.Request)
		}
	}
	return requests, nil
}
