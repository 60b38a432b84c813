// Package metrics serves Prometheus metrics and a health check over HTTP.
package metrics

import (
	"bytes"
	"crypto/subtle"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/coalswarm/coalswarm/internal/base/atomicfile"
	"github.com/coalswarm/coalswarm/internal/cluster/keys"
)

// DefaultKeyFile is used off loopback if no other is named.
const DefaultKeyFile = "coalswarm-metrics.key"

const requestTimeout = 10 * time.Second

// Server answers /metrics and /healthz.
type Server struct {
	// URL is where the metrics are.
	URL string
	// KeyFile is empty if the server asks for neither TLS nor a token.
	KeyFile string
	http    *http.Server
}

// Serve starts a server. Off loopback, or if keyFile is given, it demands TLS and
// a bearer token, and writes what a client needs to keyFile+".crt" and ".token".
func Serve(address, keyFile string, guard atomicfile.Guard, healthy func() bool, series []prometheus.Collector) (*Server, error) {
	host, _, err := net.SplitHostPort(address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics on %q: write it as HOST:PORT", address)
	}
	s := &Server{URL: "http://", KeyFile: keyFileFor(host, keyFile), http: &http.Server{
		Handler: routes(healthy, series), ReadTimeout: requestTimeout, WriteTimeout: requestTimeout, ErrorLog: log.New(io.Discard, "", 0),
	}}
	if s.KeyFile != "" {
		if err := s.secure(guard); err != nil {
			return nil, err
		}
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics: %w", err)
	}
	if s.http.TLSConfig != nil {
		s.URL, listener = "https://", tls.NewListener(listener, s.http.TLSConfig)
	}
	s.URL += listener.Addr().String() + "/metrics"
	go func() { _ = s.http.Serve(listener) }() // ends with Close
	return s, nil
}

func keyFileFor(host, named string) string {
	if named == "" && !keys.IsLoopback(host) {
		return DefaultKeyFile
	}
	return named
}

func routes(healthy func() bool, series []prometheus.Collector) http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(series...)
	registry.MustRegister(collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", func(w http.ResponseWriter, _ *http.Request) {
		if healthy() {
			fmt.Fprintln(w, "ok")
		} else {
			http.Error(w, "not connected to the NATS server", http.StatusServiceUnavailable)
		}
	})
	return mux
}

func (s *Server) secure(guard atomicfile.Guard) error {
	secrets, err := keys.Load(s.KeyFile)
	if err != nil {
		return err
	}
	open := s.http.Handler
	s.http.TLSConfig, s.http.Handler = secrets.TLS, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+secrets.Token)) == 1 {
			open.ServeHTTP(w, r)
			return
		}
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, "a bearer token is required", http.StatusUnauthorized)
	})
	return errors.Join(
		publish(guard, s.KeyFile+".crt", secrets.Certificate),
		publish(guard, s.KeyFile+".token", []byte(secrets.Token)),
	)
}

// publish writes a file for clients. One that an earlier process wrote from the same key is not in its way.
func publish(guard atomicfile.Guard, path string, content []byte) error {
	if earlier, _ := os.ReadFile(path); !bytes.Equal(earlier, content) {
		if err := guard.Check(path); err != nil {
			return err
		}
	}
	return keys.WritePrivate(path, content)
}

// Close stops the server.
func (s *Server) Close() { s.http.Close() }
