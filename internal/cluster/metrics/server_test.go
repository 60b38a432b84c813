package metrics

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/cluster/keys"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
	"github.com/coalswarm/coalswarm/worker"
)

func TestOnlyLoopbackGoesWithoutKeys(t *testing.T) {
	for host, open := range map[string]bool{"127.0.0.1": true, "::1": true, "localhost": true, "": false, "0.0.0.0": false, "::": false, "node1": false} {
		if got := keyFileFor(host, ""); (got == "") != open {
			t.Errorf("%q has the key file %q", host, got)
		}
	}
}

func TestSecureServer(t *testing.T) {
	keyFile := filepath.Join(t.TempDir(), "key")
	s := testenv.Must(Serve("127.0.0.1:0", keyFile, atomicfile.Guard{}, func() bool { return false },
		OfWorker(new(worker.Counters).Stats)))
	defer s.Close()
	trusted := x509.NewCertPool()
	trusted.AppendCertsFromPEM(testenv.Must(os.ReadFile(keyFile + ".crt")))
	client := http.Client{Transport: &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted, ServerName: keys.ServerName}}}
	token := string(testenv.Must(os.ReadFile(keyFile + ".token")))
	for _, c := range []struct {
		url, token string
		want       int
	}{
		{s.URL, token, http.StatusOK},
		{s.URL, "wrong", http.StatusUnauthorized},
		{strings.Replace(s.URL, "https", "http", 1), token, http.StatusBadRequest},
		{strings.Replace(s.URL, "metrics", "healthz", 1), token, http.StatusServiceUnavailable},
	} {
		request := testenv.Must(http.NewRequest(http.MethodGet, c.url, nil))
		request.Header.Set("Authorization", "Bearer "+c.token)
		response := testenv.Must(client.Do(request))
		if response.Body.Close(); response.StatusCode != c.want {
			t.Errorf("%s gives %s, want %d", c.url, response.Status, c.want)
		}
	}
}
