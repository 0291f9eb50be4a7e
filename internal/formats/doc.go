// Package formats holds, for each version of the stored formats, a home and a
// fleet that it wrote, and the test that today's programs still open them.
// `make fixture` writes this version's.
package formats
