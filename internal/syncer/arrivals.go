package syncer

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/fs"
	"github.com/syncthing/syncthing/lib/protocol"
	"github.com/syncthing/syncthing/lib/scanner"

	"github.com/fleetfs/fleet/internal/syncer/workaround"
)

// Syncthing puts a fetched file in place before it indexes it. After a crash
// between the two, a scan would take the file for our own edit, which then
// conflicts with its writer's next, or brings back a message that has been
// handled since. So each is first noted in a journal, which the end of the pull
// deletes.
type journal string

type arrival struct{ Name, Print string }

func (i *index) journal(folder string) journal {
	return journal(filepath.Join(i.Location(), fmt.Sprintf("arrivals-%x", sha256.Sum256([]byte(folder)))))
}

// fingerprint tells a file from any edit that is likely to be made to it.
func fingerprint(path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	hash := sha256.New()
	_, _ = io.CopyN(hash, file, workaround.SmallFile)
	size, _ := file.Seek(0, io.SeekEnd)
	return fmt.Sprintf("%d %x", size, hash.Sum(nil))
}

// note is not flushed: a power cut may then cost a conflict copy, and no more.
func (j journal) note(name, staged string) {
	if file, err := os.OpenFile(string(j), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_ = json.NewEncoder(file).Encode(arrival{name, fingerprint(staged)})
		_ = file.Close()
	}
}

func (j journal) clear() { _ = os.Remove(string(j)) }

// unindexed returns the entries that the index lacks for the journal's files.
func (j journal) unindexed(ctx context.Context, snapshot *db.Snapshot, folder Folder) (entries []protocol.FileInfo) {
	file, err := os.Open(string(j))
	if err != nil {
		return nil
	}
	defer file.Close()
	disk := fs.NewFilesystem(fs.FilesystemTypeBasic, folder.Path)
	for decoder, noted := json.NewDecoder(file), (arrival{}); decoder.Decode(&noted) == nil; {
		path := filepath.Join(folder.Path, noted.Name)
		info, err := os.Lstat(path)
		known, _ := snapshot.Get(protocol.LocalDeviceID, noted.Name)
		latest, wanted := snapshot.GetGlobal(noted.Name)
		if err != nil || !info.Mode().IsRegular() || !wanted || latest.Version.Equal(known.Version) || fingerprint(path) != noted.Print {
			continue
		}
		// Which version it was is not known, only that it is a peer's. It keeps the
		// one before, so the next pull takes the latest over it without a conflict.
		entry := protocol.FileInfo{
			Name: noted.Name, Version: known.Version, NoPermissions: true, Size: info.Size(),
			ModifiedS: info.ModTime().Unix(), ModifiedNs: int32(info.ModTime().Nanosecond()),
			RawBlockSize: int32(protocol.BlockSize(info.Size())),
		}
		if entry.Blocks, err = scanner.HashFile(ctx, folder.ID, disk, noted.Name, entry.BlockSize(), nil, false); err == nil {
			entry.BlocksHash = protocol.BlocksHash(entry.Blocks)
			entries = append(entries, entry)
		}
	}
	return entries
}
