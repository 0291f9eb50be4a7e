// Command empty does nothing. It is the floor under every timing.
package main

func main() {}
