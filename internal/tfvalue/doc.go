// Package tfvalue compares Terraform values, and converts them to and from models. Each function gives the answer of its
// counterpart in the plugin libraries. Those build a path and look it up in the schema for every leaf, which was most
// of a large plan's time.
package tfvalue
