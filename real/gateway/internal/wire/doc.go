// Package wire holds the messages of Hadoop's protocols that the gateway speaks.
package wire
