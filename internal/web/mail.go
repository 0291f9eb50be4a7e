package web

import (
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/fleetfs/fleet/fleetfs"
	"github.com/fleetfs/fleet/internal/ops"
	"github.com/fleetfs/fleet/protocol"
)

type mailData struct {
	ops.Threads
	Later bool
}

func mailPage(v *visit) (mailData, error) {
	threads, err := v.Threads(protocol.MessageName(v.Query.Get("before")), 60)
	return mailData{threads, v.Query.Has("before")}, err
}

type threadData struct {
	Subject string
	Letters []ops.TrackedLetter
	Pager   pager
}

func threadPage(v *visit) (d threadData, err error) {
	letters, err := v.TrackedThread(ops.Ref{ID: v.Query.Get("id")})
	if len(letters) > 0 {
		d.Subject, v.Title = letters[0].Subject, letters[0].Subject
	}
	d.Letters, d.Pager = paged(v, letters, 50)
	return d, err
}

type filesData struct {
	Files []fleetfs.ContextFile
	Pager pager
}

func filesPage(v *visit) (d filesData, err error) {
	files, err := v.ListContext()
	slices.SortStableFunc(files, func(a, b fleetfs.ContextFile) int { return b.Modified.Compare(a.Modified) })
	d.Files, d.Pager = paged(v, files, 100)
	return d, err
}

type fileData struct {
	ops.Document
	Name          string
	Size          int64
	Cut, Markdown bool
}

func filePage(v *visit) (d fileData, err error) {
	const mostShown = 200 << 10
	d.Document, err = v.GetContext(v.ctx, ops.GetContextInput{Name: v.Query.Get("name")})
	d.Name, d.Size, d.Markdown = strings.TrimPrefix(d.Path, protocol.ContextDir+"/"), int64(len(d.Raw)), strings.HasSuffix(d.Path, ".md")
	if d.Cut, v.Title = len(d.Text) > mostShown, d.Name; d.Cut {
		d.Text = strings.ToValidUTF8(d.Text[:mostShown], "")
	}
	return d, err
}

// serveFile is for saving a context file. Its type keeps a browser from running it.
func (s *server) serveFile(w http.ResponseWriter, r *http.Request) {
	session := s.fleets.session(r.PathValue("fleet"))
	defer session.Close()
	document, err := session.GetContext(r.Context(), ops.GetContextInput{Name: r.PathValue("name")})
	if err != nil {
		http.Error(w, err.Error(), http.StatusNotFound)
		return
	}
	w.Header().Set("Content-Type", "application/octet-stream")
	_, _ = w.Write(document.Raw)
}

type searchData struct {
	Text  string
	Hits  []ops.Hit
	More  string // the address of earlier matches
	Pager pager
}

// searchPage is not read again when something changes, as it reads every context file.
func searchPage(v *visit) (d searchData, err error) {
	const most = 50
	if d.Text, v.Every = v.Query.Get("q"), 0; strings.TrimSpace(d.Text) == "" {
		return d, nil
	}
	limit, _ := strconv.Atoi(v.Query.Get("limit"))
	limit = max(limit, most)
	v.Notify = func(text string) {
		if strings.Contains(text, "--limit") {
			d.More = v.with("limit", strconv.Itoa(4*limit))
		} else {
			v.note(text)
		}
	}
	hits, err := v.Search(ops.SearchInput{Text: d.Text, Limit: limit})
	slices.Reverse(hits)
	d.Hits, d.Pager = paged(v, hits, 4*most)
	return d, err
}
