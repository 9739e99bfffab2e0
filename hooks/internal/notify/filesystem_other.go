//go:build !linux && !darwin

package notify

// remoteFilesystem cannot tell here; a rescan finds what events have missed.
func remoteFilesystem(string) string { return "" }
