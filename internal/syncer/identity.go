package syncer

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"strings"

	"github.com/syncthing/syncthing/lib/protocol"
	"github.com/syncthing/syncthing/lib/tlsutil"

	"github.com/fleetfs/fleet/internal/durable"
)

const (
	certificateName = "syncthing" // stock peers accept no other
	certificateDays = 20 * 365
)

// An Identity is the certificate by which peers know this machine.
type Identity struct{ certificate tls.Certificate }

// LoadIdentity reads the certificate and its key from one file, which it makes
// the first time.
func LoadIdentity(path string) (Identity, error) {
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if data, err = newCertificate(); err == nil {
			err = durable.Replace(path, data, 0o600)
		}
	}
	if err != nil {
		return Identity{}, err
	}
	certificate, err := tls.X509KeyPair(data, data)
	if err != nil {
		return Identity{}, fmt.Errorf("%s is damaged: restore it, or delete it and pair again: %w", path, err)
	}
	return Identity{certificate}, nil
}

func newCertificate() ([]byte, error) {
	certificate, err := tlsutil.NewCertificateInMemory(certificateName, certificateDays)
	if err != nil {
		return nil, err
	}
	key, err := x509.MarshalPKCS8PrivateKey(certificate.PrivateKey)
	return append(
		pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate.Certificate[0]}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})...,
	), err
}

// Device returns this machine's device id.
func (i Identity) Device() string { return i.id().String() }

func (i Identity) id() protocol.DeviceID { return protocol.NewDeviceID(i.certificate.Certificate[0]) }

// ParseDevice returns the usual spelling of a device id, as a user pasted it.
func ParseDevice(text string) (string, error) {
	id, err := protocol.DeviceIDFromString(strings.Join(strings.Fields(text), ""))
	if err != nil || id == protocol.EmptyDeviceID || id == protocol.LocalDeviceID || id == protocol.GlobalDeviceID {
		return "", fmt.Errorf("%.70q is not a device id: Syncthing shows it under Actions, Show ID, as 8 groups of 7 characters", text)
	}
	return id.String(), nil
}

// DeviceBytes returns the 32 bytes of a device id.
func DeviceBytes(device string) [32]byte { return deviceID(device) }

// DeviceFromBytes is the reverse of DeviceBytes.
func DeviceFromBytes(id [32]byte) string { return protocol.DeviceID(id).String() }

// deviceID gives the empty id for bad text, which Syncthing leaves out of its
// configuration.
func deviceID(device string) protocol.DeviceID {
	id, _ := protocol.DeviceIDFromString(device)
	return id
}
