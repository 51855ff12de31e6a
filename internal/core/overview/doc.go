// Package overview tells a person how the fleet stands and what is happening in it, from the nodes alone.
//
// The JSON names of its types are the output of the command baremetal, so they are a released format.
package overview
