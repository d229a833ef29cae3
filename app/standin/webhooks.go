package standin

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"
)

// DeliveryState says where an attempt to deliver a webhook stands.
type DeliveryState string

// The states of a [Delivery].
const (
	DeliveryHeld     DeliveryState = "held"
	DeliveryInFlight DeliveryState = "in flight"
	DeliverySent     DeliveryState = "sent"    // also when it failed: GitHub does not retry
	DeliveryDropped  DeliveryState = "dropped" // by Drop, or because no webhook was set
)

// Delivery is one attempt to deliver a webhook. Attempts at the same event share a GUID.
type Delivery struct {
	GUID    string
	Event   string
	Action  string
	Sender  string
	Payload []byte
	State   DeliveryState
	Status  int       // the App's answer; 0 if there was none
	Err     error     // why there was none
	At      time.Time // when it was sent, by the real clock
}

// outbox sends one delivery at a time, so that the order is the one a test chose.
type outbox struct {
	enterprise bool
	client     *http.Client
	ctx        context.Context
	cancel     context.CancelFunc

	mu      sync.Mutex
	url     string
	secret  string
	holding bool
	all     []*Delivery
	queue   []*Delivery
	idle    chan struct{} // nil while no sender runs; closed when it ends
}

func newOutbox(secret string, enterprise bool) *outbox {
	ctx, cancel := context.WithCancel(context.Background())
	return &outbox{secret: secret, enterprise: enterprise, ctx: ctx, cancel: cancel, client: &http.Client{
		Transport:     &http.Transport{DisableKeepAlives: true},
		Timeout:       10 * time.Second,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (o *outbox) close() { o.cancel() }

func (o *outbox) lock() (unlock func()) {
	o.mu.Lock()
	return o.mu.Unlock
}

// SetWebhook sets where deliveries go. While it is empty they are dropped.
func (s *Server) SetWebhook(url string) {
	defer s.hooks.lock()()
	s.hooks.url = url
}

// Hold keeps back new deliveries until Resume.
func (s *Server) Hold() {
	defer s.hooks.lock()()
	s.hooks.holding = true
}

// Resume sends what is held, oldest first, and stops holding.
func (s *Server) Resume() {
	o := s.hooks
	defer o.lock()()
	o.holding = false
	for _, d := range o.held() {
		o.send(d)
	}
}

// Held lists the deliveries that are kept back, oldest first.
func (s *Server) Held() []Delivery {
	defer s.hooks.lock()()
	return each(s.hooks.held(), func(d *Delivery) Delivery { return *d })
}

// Deliveries lists every attempt, in the order they were created.
func (s *Server) Deliveries() []Delivery {
	defer s.hooks.lock()()
	return each(s.hooks.all, func(d *Delivery) Delivery { return *d })
}

// Release sends held deliveries in the order given; a GUID given twice is sent twice. Others stay held.
func (s *Server) Release(guids ...string) error {
	for _, guid := range guids {
		if err := s.Redeliver(guid); err != nil {
			return err
		}
	}
	return nil
}

// Redeliver sends an event again under its GUID, even while deliveries are held.
func (s *Server) Redeliver(guid string) error {
	o := s.hooks
	defer o.lock()()
	d := find(o.all, func(d *Delivery) bool { return d.GUID == guid })
	if d == nil {
		return fmt.Errorf("no delivery has the GUID %q", guid)
	}
	if d.State != DeliveryHeld {
		d = &Delivery{GUID: guid, Event: d.Event, Action: d.Action, Sender: d.Sender, Payload: d.Payload}
		o.all = append(o.all, d)
	}
	o.send(d)
	return nil
}

// Drop loses the held deliveries with these GUIDs, or all that are held if none is given.
func (s *Server) Drop(guids ...string) error {
	defer s.hooks.lock()()
	held := s.hooks.held()
	for _, guid := range guids {
		if find(held, func(d *Delivery) bool { return d.GUID == guid }) == nil {
			return fmt.Errorf("no held delivery has the GUID %q", guid)
		}
	}
	for _, d := range held {
		if len(guids) == 0 || slices.Contains(guids, d.GUID) {
			d.State = DeliveryDropped
		}
	}
	return nil
}

// Wait returns once no delivery is in flight. Held ones do not count. The App may still be working on
// what it has acknowledged.
func (s *Server) Wait(ctx context.Context) error {
	s.hooks.mu.Lock()
	idle := s.hooks.idle
	s.hooks.mu.Unlock()
	if idle == nil {
		return nil
	}
	select {
	case <-idle:
		return nil
	case <-ctx.Done():
		return fmt.Errorf("wait for webhook deliveries: %w", ctx.Err())
	}
}

func (o *outbox) held() []*Delivery {
	return where(o.all, func(d *Delivery) bool { return d.State == DeliveryHeld })
}

func (o *outbox) add(d *Delivery) {
	defer o.lock()()
	d.State = DeliveryHeld
	o.all = append(o.all, d)
	if !o.holding {
		o.send(d)
	}
}

func (o *outbox) send(d *Delivery) {
	if o.url == "" {
		d.State = DeliveryDropped
		return
	}
	d.State = DeliveryInFlight
	o.queue = append(o.queue, d)
	if o.idle == nil {
		o.idle = make(chan struct{})
		go o.drain()
	}
}

func (o *outbox) drain() {
	defer o.lock()()
	for len(o.queue) > 0 {
		d, url, secret := o.queue[0], o.url, o.secret
		o.queue = o.queue[1:]
		o.mu.Unlock()
		status, err := o.post(url, secret, d)
		o.mu.Lock()
		d.State, d.Status, d.Err, d.At = DeliverySent, status, err, time.Now()
	}
	close(o.idle)
	o.idle = nil
}

func (o *outbox) post(url, secret string, d *Delivery) (int, error) {
	request, err := http.NewRequestWithContext(o.ctx, http.MethodPost, url, bytes.NewReader(d.Payload))
	if err != nil {
		return 0, err
	}
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(d.Payload)
	header := request.Header
	header.Set("Content-Type", "application/json")
	header.Set("User-Agent", "GitHub-Hookshot/standin")
	header.Set("X-GitHub-Event", d.Event)
	header.Set("X-GitHub-Delivery", d.GUID)
	header.Set("X-GitHub-Hook-ID", "1")
	header.Set("X-GitHub-Hook-Installation-Target-Type", "integration")
	header.Set("X-GitHub-Hook-Installation-Target-ID", strconv.Itoa(appID))
	if secret != "" {
		header.Set("X-Hub-Signature-256", "sha256="+hex.EncodeToString(mac.Sum(nil)))
	}
	if o.enterprise {
		header.Set("X-GitHub-Enterprise-Version", "3.19.0")
		header.Set("X-GitHub-Enterprise-Host", "127.0.0.1")
	}
	response, err := o.client.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}
