package server

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/goccy/go-json"
	"github.com/google/go-github/v66/github"

	"github.com/tiergate/tiergate/app/queue"
)

// maxPayload is the most that GitHub sends, and usualPayload more than it mostly does.
const maxPayload, usualPayload = 25 << 20, 64 << 10

// storeTimeout leaves time to answer before GitHub hangs up.
const storeTimeout = 4 * time.Second

// receive answers a delivery only once its job is stored, since GitHub does not
// send one again by itself.
func (s *Server) receive(c *gin.Context) {
	// The library would also accept the older SHA-1 signature.
	signature := c.GetHeader(github.SHA256SignatureHeader)
	if !strings.HasPrefix(signature, "sha256=") {
		c.String(http.StatusUnauthorized, "no SHA-256 signature\n")
		return
	}
	// Until the signature is checked, the stated length is believed only so far.
	received := bytes.NewBuffer(make([]byte, 0, min(max(c.Request.ContentLength, 0), usualPayload)+bytes.MinRead))
	_, err := received.ReadFrom(http.MaxBytesReader(c.Writer, c.Request.Body, maxPayload))
	body := received.Bytes()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		c.String(http.StatusRequestEntityTooLarge, "the payload is over %d MiB\n", maxPayload>>20)
		return
	}
	if err != nil || github.ValidateSignature(signature, body, s.Secret) != nil {
		c.String(http.StatusUnauthorized, "wrong signature\n")
		return
	}
	event, delivery := github.WebHookType(c.Request), github.DeliveryID(c.Request)
	read, handled := readers[event]
	if !handled {
		c.String(http.StatusOK, "ignored\n")
		return
	}

	if c.ContentType() == gin.MIMEPOSTForm {
		form, _ := url.ParseQuery(string(body)) // a bad form has no payload, which is refused below
		body = []byte(form.Get("payload"))
	}
	var p payload
	if err := json.Unmarshal(body, &p); err != nil {
		c.String(http.StatusBadRequest, "the payload is not the JSON of this event\n")
		return
	}
	// What a refused account once had here may still be deleted.
	leaving := strings.HasPrefix(event, "installation")
	if owner := p.Repository.Owner.Login; !leaving && !s.serves(owner) {
		s.Log.Info("refused an account that is not in TIERGATE_ACCOUNTS", "delivery", delivery, "account", owner)
		c.String(http.StatusForbidden, "this server does not serve that account\n")
		return
	}
	// GitHub hanging up is no reason to drop what it sent.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(c.Request.Context()), storeTimeout)
	defer cancel()
	var events []queue.Event
	if p.Installation.ID != 0 && (p.Repository.ID != 0 || leaving) {
		events, err = read(ctx, s, p)
	}
	for _, e := range events {
		e.Delivery = delivery
		if err = s.Queue.Add(ctx, e); err != nil {
			break
		}
		s.logOf(e.Job).Info("stored", "delivery", delivery, "event", event)
	}
	switch {
	case err != nil:
		s.Log.Error("could not store a delivery", "delivery", delivery, "error", err)
		c.String(http.StatusServiceUnavailable, "the queue is unavailable\n")
	case len(events) == 0:
		c.String(http.StatusOK, "ignored\n")
	default:
		c.String(http.StatusAccepted, "queued\n")
	}
}
