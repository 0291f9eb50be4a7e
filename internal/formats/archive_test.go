//go:build unix

package formats

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/fleetfs/fleet/internal/testbin"
)

// madeIn is where every fixture is made, since signed records name their worktrees.
// Nothing reads or writes there when one is opened.
const madeIn = "/tmp/fleet-fixture"

var (
	// Logs and the rig's own files are no format of ours.
	leftOut = regexp.MustCompile(`^(\.decoys|home/logs|home/index/LOG.*)$`)
	// What can be moved with a home is what no signature covers.
	signed = regexp.MustCompile(`^(fleet/|home/ledger/|home/own/(records|posts)/|home/index/)|/objects/`)
	// The fixture's node must dial nothing, and must choose its own port.
	address, port = regexp.MustCompile(`127\.0\.0\.1:\d+`), regexp.MustCompile(`"port": ?\d+`)
)

// pack keeps modes, times and empty directories, which git would not.
func pack(t *testing.T, dir, archive string) {
	var out bytes.Buffer
	zipped := gzip.NewWriter(&out)
	files := tar.NewWriter(zipped)
	self, _ := os.Executable()
	host, _ := os.Hostname()
	require.NoError(t, fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		require.NoError(t, err)
		if leftOut.MatchString(name) && entry.IsDir() {
			return fs.SkipDir
		} else if leftOut.MatchString(name) {
			return nil
		}
		info, err := entry.Info()
		require.NoError(t, err)
		header := &tar.Header{Typeflag: tar.TypeDir, Name: name, Mode: int64(info.Mode().Perm()), ModTime: info.ModTime(), Format: tar.FormatPAX}
		var data []byte
		if !entry.IsDir() {
			data, err = os.ReadFile(filepath.Join(dir, name))
			require.NoError(t, err)
			if !signed.MatchString(name) {
				data = port.ReplaceAll(address.ReplaceAll(data, []byte("127.0.0.1:0")), []byte(`"port":0`))
			}
			for _, private := range []string{testbin.Module(), filepath.Dir(self), "@" + host, `"` + host + `"`, os.Getenv("HOME") + "/."} {
				require.False(t, bytes.Contains(data, []byte(private)), "%s holds %s", name, private)
			}
			header.Typeflag, header.Size = tar.TypeReg, int64(len(data))
		}
		require.NoError(t, files.WriteHeader(header))
		_, err = files.Write(data)
		return err
	}))
	require.NoError(t, errors.Join(files.Close(), zipped.Close(), os.WriteFile(archive, out.Bytes(), 0o644)))
}

// unpack moves a machine's directory, as a person would who mends the paths in its settings.
func unpack(t *testing.T, archive, dir string) {
	packed, err := os.ReadFile(archive)
	require.NoError(t, err)
	zipped, err := gzip.NewReader(bytes.NewReader(packed))
	require.NoError(t, err)
	for files := tar.NewReader(zipped); ; {
		header, err := files.Next()
		if errors.Is(err, io.EOF) {
			return
		}
		require.NoError(t, err)
		path, mode := filepath.Join(dir, header.Name), fs.FileMode(header.Mode)
		if header.Typeflag == tar.TypeDir {
			require.NoError(t, os.MkdirAll(path, mode))
			continue
		}
		data, err := io.ReadAll(files)
		if !signed.MatchString(header.Name) || strings.Contains(header.Name, ".stfolder/") || strings.HasSuffix(header.Name, "/alternates") {
			data = bytes.ReplaceAll(data, []byte(madeIn+"/desk"), []byte(dir))
		}
		require.NoError(t, errors.Join(err, os.WriteFile(path, data, mode), os.Chtimes(path, header.ModTime, header.ModTime)))
	}
}
