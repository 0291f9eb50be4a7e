package fleetfs

import (
	"strings"

	"github.com/fleetfs/fleet/protocol"
)

// A PlainRecord is a record that needs no signature, and the file that it is in.
type PlainRecord struct {
	protocol.Record
	Path string
}

// PlainRecords reads the records in records/GROUP/, without asking who signed.
func (f *Fleet) PlainRecords(group string) []PlainRecord {
	dir := recordsDir + "/" + group
	return collect(f.namesOrReport(dir), func(name string) (PlainRecord, bool) {
		record := PlainRecord{Path: dir + "/" + name}
		if !strings.HasSuffix(name, ".yml") || name[0] == '.' {
			return record, false
		}
		data, err := f.ReadFile(record.Path, protocol.MaxHeader)
		if err == nil {
			record.Record, err = protocol.ParseRecord(data)
		}
		f.reportUnreadable(record.Path, err, "it is kept: correct it as PROTOCOL.md describes, or remove it")
		return record, err == nil
	})
}

// A RecordChange is what to add to a group of records, and what to take away.
type RecordChange struct {
	Add    []protocol.Record
	Remove []PlainRecord
}

// ChangePlainRecords reads a group, decides and writes, with no other change
// to that group on this machine in between.
func (f *Fleet) ChangePlainRecords(group string, decide func([]PlainRecord) (RecordChange, error)) error {
	return f.withDesk(LocalDir+"/"+recordsDir+"/"+group, func(w writer, _ []string) error {
		change, err := decide(f.PlainRecords(group))
		if err != nil {
			return err
		}
		files := make([][]byte, len(change.Add))
		for i, record := range change.Add {
			if files[i], err = record.Encode(); err != nil {
				return err
			}
		}
		for i, record := range change.Add {
			if err := w.put(recordsDir+"/"+group+"/"+record.FileName(), files[i]); err != nil {
				return err
			}
		}
		for _, record := range change.Remove {
			if err := w.RemoveFile(record.Path); err != nil {
				return err
			}
		}
		return nil
	})
}
