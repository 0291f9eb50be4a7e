package settings

import (
	"errors"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"golang.org/x/text/encoding/unicode"
)

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	const text = "check: |\n  make\n  make test\nreview: no\nslots: 2\ncheck_timeout: 90\ngithub:\n  checks: [build]\n"
	want := Settings{Check: "make\nmake test", Slots: 2, Batch: 64, CheckTimeout: 90 * time.Second, ReviewTimeout: 30 * time.Minute, GitHub: &GitHub{Checks: []string{"build"}}}
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for _, saved := range []string{text, windows, "\uFEFF" + windows, utf16} {
		if got, err := Parse([]byte(saved)); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q gave %+v, %v", saved, got, err)
		}
	}
}

func TestACommandThatLooksLikeAnotherTypeIsStillACommand(t *testing.T) {
	for text, want := range map[string]string{"---\ncheck: x\n---\n": "x", "check: true": "true", "check: false": "false", `check: "! grep x y"`: "! grep x y"} {
		if got, err := Parse([]byte(text)); err != nil || got.Check != want || !got.Review {
			t.Errorf("%q gave %+v, %v", text, got, err)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"":                             "no check is set",
		"# nothing\n":                  "no check is set",
		"check:\ngithub: false":        "no check is set",
		"check: x\nreviews: false":     "unknown key",
		"check: x\ncheck: y":           "line 2: check is set twice",
		"check: ! grep -r TODO .":      "put quotes",
		"check: [ -f x ]":              "in quotes",
		"check: x\nslots: 0":           "from 1 to 64",
		"check: x\nslots: 2.5":         "from 1 to 64",
		"check: x\nreview: maybe":      "true or false",
		"check: x\ncheck_timeout: abc": "seconds (540)",
		"github:\n  check: [a]":        "checks",
		"check: echo ok: fine":         "put quotes",
		"check: x\n---\nslots: 2":      "after a `---`",
		"make test":                    "key: value",
		"check: 'x":                    "yaml",
		strings.Repeat("#", MaxSize+1): "over the limit",
	} {
		if _, err := Parse([]byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q gave %v, want %q", text, err, want)
		}
	}
}

func TestAProposalHoldsTheGuessedCheck(t *testing.T) {
	file := func(text string) *fstest.MapFile { return &fstest.MapFile{Data: []byte(text)} }
	for want, checkout := range map[string]fstest.MapFS{
		"make test":                     {"Makefile": file("build:\r\ntest: build\r\n"), "go.mod": file("")},
		"go vet ./... && go test ./...": {"Makefile": file("test := x\n"), "go.mod": file("")},
		"npm ci && npm test":            {"package.json": file(`{"scripts":{"test":"jest"}}`), "package-lock.json": file("")},
		"":                              {"package.json": file(`{"scripts":{"test":"echo no test specified"}}`)},
	} {
		got, err := Parse([]byte(Propose(GuessCheck(checkout))))
		if got.Check != want || errors.Is(err, ErrNoCheck) != (want == "") {
			t.Errorf("got %q, %v; want %q", got.Check, err, want)
		}
	}
}
