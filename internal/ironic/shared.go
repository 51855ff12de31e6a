package ironic

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// gate is a mutex whose wait ends with a context. The zero value is open.
type gate struct {
	once sync.Once
	held chan struct{}
}

func (g *gate) enter(ctx context.Context) error {
	_, err := g.enterUnless(ctx, nil)
	return err
}

// enterUnless gives up, with no error, if needless is closed before the gate opens.
func (g *gate) enterUnless(ctx context.Context, needless <-chan struct{}) (entered bool, err error) {
	g.once.Do(func() { g.held = make(chan struct{}, 1) })
	select {
	case g.held <- struct{}{}:
	case <-needless:
		return false, nil
	case <-ctx.Done():
		return false, ctx.Err()
	}
	select {
	case <-needless:
		g.leave()
		return false, nil
	default:
		return true, nil
	}
}

func (g *gate) leave() { <-g.held }

// cached lets concurrent callers share one fetch.
type cached[T any] struct {
	gate      gate
	value     T
	fetchedAt time.Time
	expiredAt atomic.Pointer[time.Time]
}

// expire outdates the value, and a fetch that is under way.
func (c *cached[T]) expire() { c.expiredAt.Store(new(time.Now())) }

// get returns a value whose fetch began at most maxAge before the call.
func (c *cached[T]) get(ctx context.Context, maxAge time.Duration, fetch func() (T, error)) (T, error) {
	oldest := time.Now().Add(-maxAge)
	if err := c.gate.enter(ctx); err != nil {
		return *new(T), err
	}
	defer c.gate.leave()
	if expired := c.expiredAt.Load(); c.fetchedAt.After(oldest) && (expired == nil || c.fetchedAt.After(*expired)) {
		return c.value, nil
	}
	began := time.Now()
	value, err := fetch()
	if err == nil {
		c.value, c.fetchedAt = value, began
	}
	return value, err
}

// keyed holds one value for each key, made on first use.
type keyed[T any] struct {
	mu     sync.Mutex
	values map[string]*T
}

func (k *keyed[T]) of(key string) *T {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.values == nil {
		k.values = map[string]*T{}
	}
	if k.values[key] == nil {
		k.values[key] = new(T)
	}
	return k.values[key]
}
