// Package job runs the work that Ironic does on a machine at our request, other than an install: inspection, the two erases,
// RAID, firmware, BIOS settings, burn-in and servicing. Every job goes the same way:
//
//  1. Reserve the host, so that no claim takes it meanwhile (Reserve). A claim's own binding does that already.
//  2. Make the node ready, announce the job in its owner's record, and request it (Next).
//  3. Judge it by evidence, in this run or in a later one (Judge, or for an erase NoteErase).
//  4. Let go of the host (LetGo).
//
// What differs between the kinds is in the table in table.go.
package job
