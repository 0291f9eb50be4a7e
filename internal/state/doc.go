// Package state folds records into what is true now. It does no I/O and reads
// no clock, and the same set of records gives the same state in any order and
// with any repeats.
package state
