//go:build !unix

package git

// stopWithChildren has nothing to add where there are no process groups.
func (c *cmd) stopWithChildren() {}
