// Package contract holds the tests that the simulated world and the real one must both pass, so
// that what is learned in one holds in the other. It has no code besides its tests.
package contract
