package core

// FullestRecord is the largest record that the configuration leads to, without what only the machine can tell: its
// hardware, its ports and the reasons for failures.
func (h Host) FullestRecord() HostRecord {
	t := newHostTurn(h, Observed{Node: &Node{}})
	t.record = t.firstRecord()
	record := t.wantedRecord()
	job := &Job{Flash: redactComponents(h.Firmware.Components)}
	record.Preparation.Job, record.Servicing.Job = job, job
	return record
}
