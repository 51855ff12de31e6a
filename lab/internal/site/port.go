package site

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"strconv"
)

const loopback = "127.0.0.1"

// port is a loopback port kept for another program to listen on.
type port struct {
	number int
	// reservation is the same number in the other protocol. Holding it keeps other
	// labs away even while the program is not listening.
	reservation io.Closer
}

// reservePort finds a free "tcp" or "udp" port. It stays below Linux's range for
// outgoing connections, one of which could otherwise take the port first.
func reservePort(ctx context.Context, protocol string) (port, error) {
	const lowest, count, attempts = 20000, 12000, 100
	var config net.ListenConfig
	for range attempts {
		number := lowest + rand.IntN(count)
		address := net.JoinHostPort(loopback, strconv.Itoa(number))
		stream, err := config.Listen(ctx, "tcp", address)
		if err != nil {
			continue
		}
		packets, err := config.ListenPacket(ctx, "udp", address)
		if err != nil {
			_ = stream.Close()
			continue
		}
		if protocol == "tcp" {
			return port{number: number, reservation: packets}, stream.Close()
		}
		return port{number: number, reservation: stream}, packets.Close()
	}
	return port{}, errors.New("found no free loopback port")
}

func (p port) address() string {
	return net.JoinHostPort(loopback, strconv.Itoa(p.number))
}

func (p port) release() {
	if p.reservation != nil {
		_ = p.reservation.Close()
	}
}

// ReserveAddress keeps a loopback TCP address, until release is called, for a server that is no part of a site.
func ReserveAddress(ctx context.Context) (address string, release func(), err error) {
	reserved, err := reservePort(ctx, "tcp")
	return reserved.address(), reserved.release, err
}
