package real

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"os"
	"strings"
)

const byteOrderMark = "\ufeff"

// firstLine returns that of a program, as far as the kernel reads it.
func firstLine(program string) string {
	file, err := os.Open(program)
	if err != nil {
		return ""
	}
	defer file.Close()
	line, _ := bufio.NewReader(io.LimitReader(file, 256)).ReadString('\n') // what there is will do
	return strings.TrimSuffix(line, "\n")
}

// blameInterpreter explains why a file that exists is said not to.
func blameInterpreter(program string) string {
	return fmt.Sprintf("; the interpreter that its first line names is missing: %q", firstLine(program))
}

// mendScript replaces the link to a script that Windows saved, and that the kernel would not run, by a clean copy.
func mendScript(link string) error {
	line, marked := strings.CutPrefix(firstLine(link), byteOrderMark)
	crlf := strings.HasSuffix(line, "\r")
	if !strings.HasPrefix(line, "#!") || !marked && !crlf {
		return nil
	}
	text, err := os.ReadFile(link)
	if err != nil {
		return err
	} else if crlf {
		text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	}
	if err := os.Remove(link); err != nil {
		return err
	}
	return os.WriteFile(link, bytes.TrimPrefix(text, []byte(byteOrderMark)), 0o700)
}
