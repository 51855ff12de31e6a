// Package group decides whose turn it is among the claims of a group, and where a new member goes. It also has the stages
// of a turn, which every resource shares that takes a claim's machine down.
package group
