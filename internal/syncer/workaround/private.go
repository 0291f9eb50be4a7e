package workaround

import (
	"crypto/tls"
	"fmt"
	"io"
	"log"
	"net"
	"reflect"
	"time"
	"unsafe"

	"github.com/syncthing/syncthing/lib/config"
	"github.com/syncthing/syncthing/lib/connections"
	"github.com/syncthing/syncthing/lib/db"
	"github.com/syncthing/syncthing/lib/logger"
	"github.com/syncthing/syncthing/lib/model"
	"github.com/syncthing/syncthing/lib/protocol"
	"github.com/syncthing/syncthing/lib/sync"
)

// NoDelay turns Nagle's algorithm off, which would hold a small message for up
// to 40 ms. A connection that is not plain TCP is left alone.
func NoDelay(conn protocol.Connection) error {
	socket, err := Socket(conn)
	if socket == nil {
		return err
	}
	return socket.SetNoDelay(true)
}

// Socket returns the TCP socket under a connection, if there is one.
func Socket(conn protocol.Connection) (*net.TCPConn, error) {
	transport, err := private[io.Closer](conn, "Connection", "conn", "closer", "tlsConn")
	if secure, ok := transport.(*tls.Conn); ok {
		socket, _ := secure.NetConn().(*net.TCPConn)
		return socket, nil
	}
	return nil, err
}

// StartSoon makes the model use a connection that it was just given, without
// waiting a second for more from the same device.
func StartSoon(m model.Model) error {
	timer, err := private[*time.Timer](m, "promotionTimer")
	if err == nil {
		timer.Reset(10 * time.Millisecond)
	}
	return err
}

// FileSet returns the index of a folder that is running, or nil.
func FileSet(m model.Model, folder string) (*db.FileSet, error) {
	lock, err := private[sync.RWMutex](m, "mut")
	if err != nil {
		return nil, err
	}
	lock.RLock()
	defer lock.RUnlock()
	running, err := private[map[string]*db.FileSet](m, "folderFiles")
	return running[folder], err
}

// LogTo sends Syncthing's messages to handle, and no longer to standard output.
func LogTo(handle logger.MessageHandler) error {
	logger.DefaultLogger.AddHandler(logger.LevelInfo, handle)
	output, err := private[*log.Logger](logger.DefaultLogger, "logger")
	if err == nil {
		output.SetOutput(io.Discard)
	}
	return err
}

// Redial makes the service dial the devices that it is not connected to, by
// telling it that their addresses have changed.
func Redial(service connections.Service, current config.Configuration) error {
	committer, ok := service.(config.Committer)
	if !ok {
		return fmt.Errorf("%T takes no configuration", service)
	}
	earlier := current.Copy()
	for i := range earlier.Devices {
		earlier.Devices[i].Addresses = nil
	}
	committer.CommitConfiguration(earlier, current)
	return nil
}

// private reads a field that Syncthing does not export, through a path of field
// names.
func private[T any](from any, path ...string) (T, error) {
	var missing T
	value := reflect.ValueOf(from)
	for _, name := range path {
		for value.Kind() == reflect.Interface || value.Kind() == reflect.Pointer {
			value = value.Elem()
		}
		if value.Kind() != reflect.Struct || !value.FieldByName(name).IsValid() {
			return missing, fmt.Errorf("%T has no field %s", from, name)
		}
		if !value.CanAddr() {
			copied := reflect.New(value.Type()).Elem()
			copied.Set(value)
			value = copied
		}
		field := value.FieldByName(name)
		value = reflect.NewAt(field.Type(), unsafe.Pointer(field.UnsafeAddr())).Elem() // the field's own type and address
	}
	found, ok := value.Interface().(T)
	if !ok {
		return missing, fmt.Errorf("%v in %T is a %s", path, from, value.Type())
	}
	return found, nil
}
