package vault

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"

	"filippo.io/age"
	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/agent"

	"github.com/fleetfs/fleet/internal/keyring"
)

// workFactor makes each guess at a passphrase take about a second.
var workFactor = 18

func newLink(creation keyring.Creation) (Link, error) {
	if creation.Passphrase == "" {
		return linkInAgent(creation.AgentKey)
	}
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return Link{}, err
	}
	key, keyErr := ssh.NewPublicKey(public)
	lock, err := age.NewScryptRecipient(creation.Passphrase)
	if err = errors.Join(err, keyErr); err != nil {
		return Link{}, err
	}
	lock.SetWorkFactor(workFactor)
	locked, err := encrypt(lock, private.Seed())
	return Link{Public: authorized(key), Locked: locked}, err
}

func authorized(key ssh.PublicKey) string {
	return strings.TrimSpace(string(ssh.MarshalAuthorizedKey(key)))
}

func linkInAgent(wanted string) (Link, error) {
	conn, err := dialAgent()
	if err != nil {
		return Link{}, err
	}
	defer conn.Close()
	keys, err := agent.NewClient(conn).List()
	if err != nil {
		return Link{}, fmt.Errorf("the ssh-agent does not list its keys: %w", err)
	} else if len(keys) == 0 {
		return Link{}, errors.New("the ssh-agent holds no key: add one with ssh-add")
	}
	var choices []string
	for _, key := range keys {
		choices = append(choices, fmt.Sprintf("%s (%s)", ssh.FingerprintSHA256(key), key.Comment))
	}
	keys = slices.DeleteFunc(keys, func(key *agent.Key) bool {
		return wanted != "" && wanted != key.Comment && wanted != ssh.FingerprintSHA256(key)
	})
	if len(keys) != 1 {
		return Link{}, fmt.Errorf("name one key of the ssh-agent, by its fingerprint or its comment: %s", strings.Join(choices, ", "))
	}
	link := Link{Public: authorized(keys[0])}
	// A key that cannot sign would lock its owner out.
	_, err = Chain{link}.Sign([]byte("fleet approval test\x00"), "")
	return link, err
}

func dialAgent() (io.ReadWriteCloser, error) {
	socket := os.Getenv("SSH_AUTH_SOCK")
	if socket == "" && runtime.GOOS == "windows" {
		return os.OpenFile(`\\.\pipe\openssh-ssh-agent`, os.O_RDWR, 0)
	} else if socket == "" {
		return nil, errors.New("no ssh-agent is running: $SSH_AUTH_SOCK is not set")
	}
	conn, err := net.Dial("unix", socket)
	if err != nil {
		return nil, fmt.Errorf("cannot reach the ssh-agent: %w", err)
	}
	return conn, nil
}

// Sign signs a statement with the key that counts.
func (c Chain) Sign(statement []byte, passphrase string) (string, error) {
	if len(c) == 0 {
		return "", keyring.ErrNoKey
	}
	link, sign := c[len(c)-1], Link.signLocked
	if len(link.Locked) == 0 {
		sign = Link.signInAgent
	}
	signature, err := sign(link, statement, passphrase)
	if err != nil {
		return "", err
	}
	encoded := base64.StdEncoding.EncodeToString(ssh.Marshal(signature))
	if !link.verify(statement, encoded) {
		return "", errors.New("the signature is not that of the approval key")
	}
	return encoded, nil
}

func (l Link) signLocked(statement []byte, passphrase string) (*ssh.Signature, error) {
	identity, err := age.NewScryptIdentity(passphrase)
	if err != nil {
		return nil, errors.New("the approval key needs its passphrase")
	}
	seed, err := decrypt(identity, l.Locked)
	if err != nil || len(seed) != ed25519.SeedSize {
		return nil, errors.New("that is not the approval key's passphrase")
	}
	return &ssh.Signature{Format: ssh.KeyAlgoED25519, Blob: ed25519.Sign(ed25519.NewKeyFromSeed(seed), statement)}, nil
}

func (l Link) signInAgent(statement []byte, _ string) (*ssh.Signature, error) {
	key, err := l.key()
	if err != nil {
		return nil, err
	}
	conn, err := dialAgent()
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	var flags agent.SignatureFlags
	if key.Type() == ssh.KeyAlgoRSA {
		flags = agent.SignatureFlagRsaSha256
	}
	signature, err := agent.NewClient(conn).SignWithFlags(key, statement, flags)
	if err != nil {
		return nil, fmt.Errorf("the ssh-agent did not sign with %s (add it with ssh-add): %w", ssh.FingerprintSHA256(key), err)
	}
	return signature, nil
}
