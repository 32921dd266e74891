// Package shelf finds a document by name: among those that are built in, or else in a file.
package shelf

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/howdah/howdah/real/yamltree"
	"github.com/howdah/howdah/scenarios/param"
)

// Names returns those of the documents in the folder "builtin".
func Names(builtin embed.FS) (names []string) {
	entries, _ := builtin.ReadDir("builtin") // it is embedded
	for _, entry := range entries {
		names = append(names, strings.TrimSuffix(entry.Name(), ".yaml"))
	}
	return names
}

// Text returns a document of some kind, such as "scenario". If there is none, the error also knows the other names.
func Text(builtin embed.FS, kind, name string, others ...string) ([]byte, error) {
	if slices.Contains(Names(builtin), name) {
		return builtin.ReadFile("builtin/" + name + ".yaml")
	}
	text, err := Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s: %w", name, param.Unknown("file or built-in "+kind, name, append(Names(builtin), others...)))
	}
	return text, err
}

// Read returns a file, or enough of it to tell that it is too long for a document.
func Read(name string) ([]byte, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, yamltree.MaxBytes+1))
}
