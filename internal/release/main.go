// Command release writes what a package holds beside the programs: completions,
// man pages and the notices of other people's code. `make dist` runs it.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"github.com/fleetfs/fleet/internal/cli"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 4 {
		log.Fatal("usage: release DIRECTORY VERSION UNIX-TIME")
	}
	dir, root := os.Args[1], cli.Commands()
	seconds, err := strconv.ParseInt(os.Args[3], 10, 64)
	for _, part := range []string{"completions", "man"} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, part)), os.MkdirAll(filepath.Join(dir, part), 0o755))
	}
	if err == nil {
		header := doc.GenManHeader{Section: "1", Source: "fleet " + os.Args[2], Manual: "fleet manual", Date: new(time.Unix(seconds, 0).UTC())}
		err = errors.Join(
			writeCompletions(filepath.Join(dir, "completions"), root),
			writeManPages(filepath.Join(dir, "man"), root, header),
			write(filepath.Join(dir, "THIRD-PARTY-NOTICES.txt"), notices))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func write(path string, content func(io.Writer) error) error {
	var data bytes.Buffer
	if err := content(&data); err != nil {
		return err
	}
	return os.WriteFile(path, data.Bytes(), 0o644)
}

func writeCompletions(dir string, root *cobra.Command) error {
	return errors.Join(
		root.GenBashCompletionFileV2(filepath.Join(dir, "fleet.bash"), true),
		root.GenZshCompletionFile(filepath.Join(dir, "_fleet")),
		root.GenFishCompletionFile(filepath.Join(dir, "fleet.fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(dir, "fleet.ps1")))
}

// writeManPages writes a page for a command and each one under it, compressed as Debian wants them.
func writeManPages(dir string, cmd *cobra.Command, header doc.GenManHeader) error {
	cmd.DisableAutoGenTag = true
	err := write(filepath.Join(dir, strings.ReplaceAll(cmd.CommandPath(), " ", "-")+".1.gz"), func(w io.Writer) error {
		zipped, own := gzip.NewWriter(w), header // GenMan fills in the title
		return errors.Join(doc.GenMan(cmd, &own, zipped), zipped.Close())
	})
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			err = errors.Join(err, writeManPages(dir, child, header))
		}
	}
	return err
}
