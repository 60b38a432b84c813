package bus

import (
	"bufio"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/jwt/v2"
	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nkeys"

	"github.com/coalswarm/coalswarm/internal/cluster/keys"
	"github.com/coalswarm/coalswarm/internal/testkit/testenv"
)

func fileWith(t *testing.T, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(path, content, 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// checkLogins wants each set of credentials to be accepted, or refused at once with a phrase.
func checkLogins(t *testing.T, opts *server.Options, logins map[Credentials]string) {
	t.Helper()
	opts.Host, opts.Port, opts.TLSTimeout = "127.0.0.1", server.RANDOM_PORT, loginTimeout.Seconds()
	s, err := start(opts, nil)
	address := started(t, s, err).Address()
	for credentials, want := range logins {
		nc, err := Connect(t.Context(), address, Options{Credentials: credentials})
		if want == "" {
			checkConnected(t, nc, err)
		} else if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "secret") {
			t.Errorf("%+v: got %v, want %q", credentials, err, want)
		}
	}
}

func TestTokenFile(t *testing.T) {
	checkLogins(t, &server.Options{Authorization: "right-secret"}, map[Credentials]string{
		{TokenFile: fileWith(t, []byte("\uFEFFright-secret\r\n"))}: "",
		{TokenFile: fileWith(t, []byte("wrong-secret"))}:           "Authorization",
		{TokenFile: fileWith(t, []byte("\n"))}:                     "empty",
		{}:                                                         "Authorization",
	})
}

func TestCredsFile(t *testing.T) {
	operator, account := testenv.Must(nkeys.CreateOperator()), testenv.Must(nkeys.CreateAccount())
	accounts := &server.MemAccResolver{}
	if err := accounts.Store(testenv.Must(account.PublicKey()), testenv.Must(jwt.NewAccountClaims(testenv.Must(account.PublicKey())).Encode(operator))); err != nil {
		t.Fatal(err)
	}
	userOf := func(account nkeys.KeyPair) string {
		user := testenv.Must(nkeys.CreateUser())
		return fileWith(t, testenv.Must(jwt.FormatUserConfig(testenv.Must(jwt.NewUserClaims(testenv.Must(user.PublicKey())).Encode(account)), testenv.Must(user.Seed()))))
	}
	checkLogins(t, &server.Options{TrustedKeys: []string{testenv.Must(operator.PublicKey())}, AccountResolver: accounts}, map[Credentials]string{
		{CredsFile: userOf(account)}:                             "",
		{CredsFile: userOf(testenv.Must(nkeys.CreateAccount()))}: "Authorization",
		{}: "Authorization",
	})
}

func TestAuthorityAndClientCertificate(t *testing.T) {
	web := httptest.NewTLSServer(nil) // for its certificate, which is valid for 127.0.0.1
	web.Close()
	authority := fileWith(t, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: web.Certificate().Raw}))
	known, stranger := filepath.Join(t.TempDir(), "key"), filepath.Join(t.TempDir(), "key")
	clients := x509.NewCertPool()
	clients.AppendCertsFromPEM(testenv.Must(keys.Load(known)).Certificate)
	otherAuthority := fileWith(t, testenv.Must(keys.Load(stranger)).Certificate)

	config := &tls.Config{Certificates: web.TLS.Certificates, ClientCAs: clients, ClientAuth: tls.RequireAndVerifyClientCert}
	checkLogins(t, &server.Options{TLSConfig: config}, map[Credentials]string{
		{CAFile: authority, CertFile: known, KeyFile: known}:       "",
		{CAFile: authority, CertFile: stranger, KeyFile: stranger}: "cannot connect",
		{CAFile: authority}: "cannot connect",
		{CAFile: otherAuthority, CertFile: known, KeyFile: known}: "cannot trust",
	})
	checkLogins(t, &server.Options{}, map[Credentials]string{{CAFile: authority}: "offers no TLS"})
}

// No connection is made here.
func TestSecretsCrossANetworkOnlyUnderTLS(t *testing.T) {
	for urls, want := range map[string][2]bool{ // without and with a token file
		"127.0.0.1,localhost,[::1]:4222": {false, false},
		"secret@localhost":               {false, false},
		"localhost,nats.invalid":         {false, true},
		"user:secret@nats.invalid":       {true, true},
	} {
		servers := testenv.Must(parse(urls))
		if got := [2]bool{Credentials{}.wouldCrossNetwork(servers), Credentials{TokenFile: "file"}.wouldCrossNetwork(servers)}; got != want {
			t.Errorf("%s: got %v, want %v", urls, got, want)
		}
	}
}

func listeningSecurely(t *testing.T, joinFile string) *Server {
	t.Helper()
	s, err := ListenSecurely("127.0.0.1:0", joinFile, nil)
	return started(t, s, err)
}

func TestSecureListenerRefusesTheRightTokenWithoutTLS(t *testing.T) {
	s := listeningSecurely(t, filepath.Join(t.TempDir(), "join"))
	plain := testenv.Must(net.Dial("tcp", s.Address()))
	defer plain.Close()
	if err := plain.SetDeadline(time.Now().Add(time.Minute)); err != nil {
		t.Fatal(err)
	}
	in := bufio.NewReader(plain)
	greeting := testenv.Must(in.ReadString('\n'))
	fmt.Fprintf(plain, "CONNECT {\"auth_token\":%q}\r\nPING\r\n", s.token)
	answer, _ := io.ReadAll(in) // the server may reset the connection
	if !strings.Contains(greeting, `"tls_required":true`) || strings.Contains(string(answer), "PONG") {
		t.Errorf("the server said %q and %q", greeting, answer)
	}
}

func TestJoinFiles(t *testing.T) {
	ours, theirs := filepath.Join(t.TempDir(), "join"), filepath.Join(t.TempDir(), "join")
	listeningSecurely(t, ours).Close()
	old := fileWith(t, testenv.Must(os.ReadFile(ours)))
	if err := os.Chmod(ours, 0o644); err != nil {
		t.Fatal(err)
	}
	restarted := listeningSecurely(t, ours)
	if mode := testenv.Must(os.Stat(ours)).Mode(); mode != 0o600 {
		t.Errorf("the join file has the mode %v", mode)
	}
	nc, err := Join(t.Context(), old, restarted.Address(), Options{})
	checkConnected(t, nc, err)

	if _, err := Join(t.Context(), ours, listeningSecurely(t, theirs).Address(), Options{}); err == nil || !strings.Contains(err.Error(), "cannot trust") {
		t.Errorf("another server gives %v", err)
	}
	if err := os.Chmod(ours+".key", 0o640); err != nil {
		t.Fatal(err)
	}
	for path, want := range map[string]string{fileWith(t, []byte("data")): "not overwriting", ours: "other users"} {
		if _, err := ListenSecurely("127.0.0.1:0", path, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

// advertising starts a stub of a server without TLS, which takes any login and advertises another address.
func advertising(t *testing.T, other string) (address string) {
	t.Helper()
	listener := testenv.Must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { listener.Close() })
	go func() {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		defer client.Close()
		fmt.Fprintf(client, "INFO {\"proto\":1,\"max_payload\":1024,\"connect_urls\":[%q]}\r\n", other)
		for lines := bufio.NewScanner(client); lines.Scan(); {
			if lines.Text() == "PING" {
				fmt.Fprint(client, "PONG\r\n")
			}
		}
	}()
	return listener.Addr().String()
}

func TestSecretsFollowNoAdvertisedServerInClear(t *testing.T) {
	s, err := Listen("127.0.0.1:0", nil)
	other := started(t, s, err).Address()
	for name, login := range map[string]struct {
		user        string
		credentials Credentials
		follows     bool
	}{
		"none":       {follows: true},
		"token file": {credentials: Credentials{TokenFile: fileWith(t, []byte("secret"))}},
		"in the URL": {user: "secret@"},
	} {
		nc := testenv.Must(Connect(t.Context(), login.user+advertising(t, other), Options{Credentials: login.credentials}))
		if known := nc.DiscoveredServers(); (len(known) > 0) != login.follows {
			t.Errorf("%s: the client may turn to %v", name, known)
		}
		nc.Close()
	}
}
