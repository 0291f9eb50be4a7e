// Package workaround holds everything that bends Syncthing's library, which is
// made for large files that can wait, to small ones that cannot. It changes
// nothing on the wire: every message is plain BEP.
//
//	What Syncthing does                                  What we do
//	sleeps 250 ms between index updates                  Link sends them early (feed.go)
//	stalls 15 ms on each event that a sleeper misses     Events never waits (events.go)
//	leaves Nagle's algorithm on                          NoDelay (private.go)
//	waits 1 s before it uses a connection                StartSoon (private.go)
//	logs to standard output                              LogTo (private.go)
//	backs off up to 32 s between dials                   Redial (private.go)
//	can send folder lists and indexes out of order       Link orders them (link.go)
//	takes 5 minutes to notice a cut link                 Link probes it (health.go)
//	keeps both links when two devices dial at once       CloseSpares (health.go)
//	finishes a large file before it starts a small one   Lane interrupts it (lane.go)
//	keeps two write buffers of 16 MB                     OpenIndex (index.go)
//	panics when its database cannot be written           GuardIndex (index.go)
//	panics on a damaged database, or uses half of it     Damage (damage.go)
//	panics on QUIC with its own TLS settings             TLSConfig (tls.go)
//	can leave a losing version as a file's latest        Referee (order.go)
//	deletes a file before it puts the new one there      Files (files.go)
//	makes a conflict copy on each device that loses      Files (files.go)
//
// Each has a test, here or in the parent package, that fails if an upgrade of
// Syncthing breaks it.
package workaround
