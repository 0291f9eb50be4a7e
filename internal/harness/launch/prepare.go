package launch

import (
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/fleetfs/fleet/internal/confine"
	"github.com/fleetfs/fleet/internal/harness"
	"github.com/fleetfs/fleet/internal/proc"
)

// CodingTools are the programs that an agent may not start.
var CodingTools = []string{"claude", "codex", "opencode"}

// ofAConversation are the variables that a coding tool gives its shell. The
// node has them if an agent started it, and they are not this run's.
const ofAConversation = `CLAUDECODE CLAUDE_CODE_SESSION_ID CLAUDE_CODE_ENTRYPOINT CLAUDE_CODE_MESSAGING_SOCKET CLAUDE_CODE_MESSAGING_TOKEN
	CLAUDE_CODE_SSE_PORT CLAUDE_ENV_FILE CODEX_THREAD_ID CODEX_SANDBOX CODEX_SANDBOX_NETWORK_DISABLED`

// modelKeys are the variables with which a tool reaches its model.
const modelKeys = `ANTHROPIC_* CLAUDE_* OPENAI_* CODEX_* OPENCODE_* AZURE_OPENAI_* AWS_BEARER_TOKEN_BEDROCK GEMINI_API_KEY GOOGLE_API_KEY
	GOOGLE_GENERATIVE_AI_API_KEY OPENROUTER_API_KEY MISTRAL_API_KEY DEEPSEEK_API_KEY GROQ_API_KEY XAI_API_KEY`

// Prepare finds the tool and lays out its run. Where the run is confined, the
// tool gets a private stand-in for each of the user's folders.
func Prepare(tool Tool, spec harness.Spec, folders ...Folder) (*Process, error) {
	if !filepath.IsAbs(spec.Dir) || !filepath.IsAbs(spec.State) {
		return nil, errors.New("a run needs its working directory and its state directory")
	}
	p := &Process{tool: tool, spec: spec, Env: confine.ParseEnv(spec.Env), stderr: proc.Tail{Size: 8000}, done: make(chan struct{})}
	var err error
	if p.Path, err = tool.Find(p.Env); err != nil {
		return nil, err
	}
	for name := range strings.FieldsSeq(ofAConversation) {
		delete(p.Env, name)
	}
	if err := errors.Join(os.RemoveAll(p.decoys()), os.MkdirAll(p.decoys(), 0o700)); err != nil {
		return nil, err
	}
	if path := p.Env["PATH"]; path != "" {
		p.Env["PATH"] = p.decoys() + string(os.PathListSeparator) + path
	}
	if maps.Copy(p.Env, spec.Secrets); spec.Confine == nil {
		return p, nil
	}
	private := filepath.Join(spec.State, "tool")
	p.policy = new(*spec.Confine)
	p.policy.Dir, p.policy.ReadOnly, p.policy.Set = spec.Dir, spec.ReadOnly(), confine.Env{}
	maps.Copy(p.policy.Set, spec.Secrets)
	p.policy.Write = append(slices.Clone(p.policy.Write), private)
	p.policy.Read = append(slices.Clone(p.policy.Read), p.decoys())
	p.policy.Keep = slices.Concat(p.policy.Keep, strings.Fields(modelKeys))
	p.policy.Show = slices.Concat(p.policy.Show, tool.Command[1:])
	for _, server := range spec.Servers {
		p.policy.Read = append(p.policy.Read, server.Command)
	}
	if err := os.MkdirAll(private, 0o700); err != nil {
		return nil, err
	}
	for _, folder := range folders {
		if err := p.standIn(folder, private); err != nil {
			return nil, err
		}
	}
	return p, nil
}

func (p *Process) command(args ...string) *exec.Cmd {
	cmd := proc.Unshim(exec.Command(p.Path, slices.Concat(p.tool.Command[1:], args)...))
	cmd.Dir, cmd.Env = p.spec.Dir, p.Env.List()
	return cmd
}

// decoys is first on the tool's PATH. It is filled only once the tool is up,
// since the user's command may be a script that runs it by name.
func (p *Process) decoys() string { return filepath.Join(p.spec.State, "bin") }

func (p *Process) denyCodingTools() error {
	for _, name := range CodingTools {
		script := "#!/bin/sh\n" + shellquote.Join("printf", `%s: %s\n`, name, p.spec.Nested) + " >&2\nexit 126\n"
		if err := os.WriteFile(filepath.Join(p.decoys(), name), []byte(script), 0o700); err != nil {
			return err
		}
		if runtime.GOOS == "windows" { // the script above is for Git Bash, and this for cmd.exe and PowerShell
			said := filepath.Join(p.decoys(), name+".txt")
			err := errors.Join(os.WriteFile(said, []byte(name+": "+p.spec.Nested+"\r\n"), 0o600),
				os.WriteFile(filepath.Join(p.decoys(), name+".cmd"), []byte("@type \"%~dpn0.txt\" >&2\r\n@exit /b 126\r\n"), 0o700))
			if err != nil {
				return err
			}
		}
	}
	return nil
}
