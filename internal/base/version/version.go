// Package version names the build of coalswarm.
package version

import "runtime/debug"

// release is set by the linker for release archives.
var release string

// String is the release, or else the module version that Go recorded.
func String() string {
	if info, ok := debug.ReadBuildInfo(); release == "" && ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return release
}
