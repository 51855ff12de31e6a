// Package node describes a node as Ironic reports it, and the records and traits that we store on it. Its methods only
// read. The JSON names and trait spellings in it are a released format.
package node
