// Package e2e tests the coalswarm command from outside, as a user runs it.
package e2e
