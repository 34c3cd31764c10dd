// Package examples holds the programs that docs/library.md goes through, one in each folder.
package examples
