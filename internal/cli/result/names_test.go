package result

import (
	"net/url"
	"testing"
)

func TestNamesStayText(t *testing.T) {
	for name, want := range map[string]string{
		"chr1": "chr1", "HLA-A*01:01": "HLA-A*01:01", "gi|7|x.fa#2": "gi|7|x.fa#2", "染色体": "染色体", "0,4": "0,4",
		"=1+1": "%3D1+1", "-2": "%2D2", "+2": "%2B2", "@SUM(A1)": "%40SUM(A1)", "a,=1;@b": "a,%3D1;%40b", `"=1"`: "%22=1%22",
		"<b>&": "%3Cb%3E%26", "a\tb\r\n=c": "a%09b%0D%0A=c", "a =1": "a%20=1", "#1": "%231", "track": "%74rack",
		"100%": "100%25", "\x1b\xff\u2028": "%1B%FF%E2%80%A8",
	} {
		got := PlainText(name)
		if back, _ := url.PathUnescape(got); got != want || back != name {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}
