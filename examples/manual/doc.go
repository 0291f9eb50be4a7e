// Package manual holds the test that runs the shell examples of the README and
// the manual, line by line as they stand in the Markdown.
package manual
