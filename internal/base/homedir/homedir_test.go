package homedir

import (
	"os/user"
	"path/filepath"
	"testing"
)

func TestOnlyALeadingTildeOfAKnownUserIsExpanded(t *testing.T) {
	for _, path := range []string{"./~/a", "a~", "~$sheet.txt", "~no-such-user/a", "-", ""} {
		if got := Expand(path); got != path {
			t.Errorf("%q became %q", path, got)
		}
	}
	me, err := user.Current()
	if err != nil {
		t.Skip(err)
	}
	if got := Expand("~" + me.Username + "/a"); got != filepath.Join(me.HomeDir, "a") {
		t.Errorf("a user's file is %q", got)
	}
}
