package workaround

import (
	"crypto/tls"

	"github.com/syncthing/syncthing/lib/tlsutil"
)

// Protocol is the name of BEP in a TLS handshake.
const Protocol = "bep/1.0"

// TLSConfig returns the settings for BEP. Syncthing's own disable session
// tickets, on which its version of quic-go panics; we keep none instead.
func TLSConfig(certificate tls.Certificate) *tls.Config {
	config := tlsutil.SecureDefaultTLS13()
	config.Certificates = []tls.Certificate{certificate}
	config.NextProtos = []string{Protocol}
	config.ClientAuth = tls.RequestClientCert
	config.ClientSessionCache = nil
	config.InsecureSkipVerify = true // a peer is known by its certificate's hash, which is its device id
	return config
}
