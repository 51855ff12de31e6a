// Package quick answers, at the protocol level, the calls of a plan in which a resource has nothing to do.
//
// terraform-plugin-framework 1.19 walks every value several times in each call, and copies the schema's map of
// attributes at every step of each walk. For a host with its hardware that costs three times what the CLI does.
//
// This package decides nothing about a resource. It calls the resource's own ValidateConfig, Read and ModifyPlan with
// what the framework would pass, and answers only if they change nothing and say nothing. Whatever is changed, unknown
// or warned of goes to the framework. Read and ModifyPlan have side effects, so they never run twice for one call: the
// framework is handed their result.
package quick
