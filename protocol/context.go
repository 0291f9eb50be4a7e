package protocol

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"
	"strings"
)

// ContextDir is the directory of long material and attachments.
const ContextDir = "context"

// ContextPath returns where an author keeps its text on a topic.
func ContextPath(author, topic string) string {
	return ContextDir + "/" + author + "--" + topic + ".md"
}

// An Attachment names a file in context/ and the bytes that it must hold.
type Attachment struct {
	Path   string `json:"path"`
	SHA256 string `json:"sha256"`
}

// NewAttachment names an author's copy of a file. The name holds part of the
// hash, so that a later file of the same name cannot replace it.
func NewAttachment(author, fileName string, content []byte) Attachment {
	hash := Hash(content)
	extension := path.Ext(fileName)
	name := Slug(strings.TrimSuffix(fileName, extension))
	if name != "" {
		name += "-"
	}
	name += hash[:12]
	if extension = Slug(extension); extension != "" {
		name += "." + extension
	}
	return Attachment{Path: ContextDir + "/" + author + "--" + name, SHA256: hash}
}

// Hash returns the SHA-256 of content, in hex.
func Hash(content []byte) string {
	sum := sha256.Sum256(content)
	return hex.EncodeToString(sum[:])
}

// ContextMentions returns the context files that a body names, each once.
func ContextMentions(body string) []string {
	var paths []string
	for len(paths) < MaxAttachments {
		before, rest, found := strings.Cut(body, ContextDir+"/")
		if !found {
			break
		}
		end := 0
		for end < len(rest) && (isLetterOrDigit(rest[end]) || strings.IndexByte("-_.", rest[end]) >= 0) {
			end++
		}
		mention := ContextDir + "/" + strings.TrimRight(rest[:end], ".")
		inAnotherDir := strings.HasSuffix(before, "/")
		if !inAnotherDir && validContextPath(mention) && !slices.Contains(paths, mention) {
			paths = append(paths, mention)
		}
		body = rest[end:]
	}
	return paths
}

// ContextFiles returns those that a message names or carries, each once.
func (m Message) ContextFiles() []string {
	paths := ContextMentions(m.Body)
	for _, attachment := range m.Attachments {
		if !slices.Contains(paths, attachment.Path) {
			paths = append(paths, attachment.Path)
		}
	}
	return paths
}

func validContextPath(p string) bool {
	name, inContext := strings.CutPrefix(p, ContextDir+"/")
	return inContext && strings.Contains(name, "--") && spelledWith(name, 255, isLetterOrDigit, "-_.")
}

func (a Attachment) valid() bool {
	return validContextPath(a.Path) && len(a.SHA256) == 2*sha256.Size && strings.Trim(a.SHA256, "0123456789abcdef") == ""
}

func (a Attachment) String() string { return a.Path + " sha256:" + a.SHA256 }

// CheckAttachmentCount refuses more files than a message can carry.
func CheckAttachmentCount(count int) error {
	if count > MaxAttachments {
		return fmt.Errorf("%d attachments are over the limit of %d: attach an archive of them", count, MaxAttachments)
	}
	return nil
}

func checkAttachments(attachments []Attachment) error {
	if err := CheckAttachmentCount(len(attachments)); err != nil {
		return err
	}
	for _, attachment := range attachments {
		if !attachment.valid() {
			return fmt.Errorf("bad attachment %q", attachment)
		}
	}
	return nil
}

func formatAttachments(attachments []Attachment) string {
	parts := make([]string, len(attachments))
	for i, attachment := range attachments {
		parts[i] = attachment.String()
	}
	return strings.Join(parts, ", ")
}

func parseAttachments(value string) []Attachment {
	var attachments []Attachment
	for part := range strings.SplitSeq(value, ",") {
		file, hash, _ := strings.Cut(strings.TrimSpace(part), " sha256:")
		if attachment := (Attachment{file, hash}); attachment.valid() && len(attachments) < MaxAttachments {
			attachments = append(attachments, attachment)
		}
	}
	return attachments
}

// attachmentNote ends the body of a message with attachments, for readers that
// show only the keys that they know.
func attachmentNote(attachments []Attachment) string {
	if len(attachments) == 0 {
		return ""
	}
	return "\n\nAttached: " + formatAttachments(attachments)
}
