package job

// CountDue is how many jobs the host's record declares that are still to be done. Each firmware image and each test is a job
// of its own.
func (o Engine) CountDue() int {
	count := max(len(o.Node.DueComponents())-1, 0) + max(len(o.Node.HostRecord().Preparation.DueTests())-1, 0)
	for _, r := range table {
		if r.due != nil && !r.due(o.Observed).Empty() {
			count++
		}
	}
	return count
}
