// Package contend settles what happens when two runs want the same thing. It has one rule for each question:
//
//   - How long to wait for another run: Outwait.
//   - Which of two rivals goes first: Precedes.
//   - Who may write instance_info: the lock, which Around takes and frees.
//   - Whether an unfinished create is dead, so that another may resume it: Create.Meet.
//   - Which of several nodes for one machine may be claimed: BlockingTwins.
package contend
