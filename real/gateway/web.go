package gateway

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"path"
	"strings"

	"github.com/howdah/howdah/core/status"
)

const (
	webPrefix = "/webhdfs/v1"
	// maxWebHeader bounds a request's line and headers.
	maxWebHeader = 1 << 20
	// anonymous is whom a request that names no user is from.
	anonymous    = "dr.who"
	badParameter = "java.lang.IllegalArgumentException"
)

// webCall is a request of WebHDFS.
type webCall struct {
	*session
	*parameters
	path string
	w    http.ResponseWriter
	r    *http.Request
	// answered says that the operation has written the response itself.
	answered bool
}

// webOp is an operation. What it returns, unless that is nil, is sent as JSON.
type webOp struct {
	method string
	run    func(*webCall) (document, error)
}

// document is what package json takes.
type document = any

func (g *Gateway) answerWeb(w http.ResponseWriter, r *http.Request) {
	for name, value := range map[string]string{
		"Content-Type": "application/json", "Cache-Control": "no-cache", "X-Content-Type-Options": "nosniff",
		"Cross-Origin-Resource-Policy": "same-origin", "Content-Security-Policy": "default-src 'none'; frame-ancestors 'none'; sandbox",
	} {
		w.Header().Set(name, value)
	}
	c := &webCall{w: w, r: r}
	op, err := g.understand(c)
	var result document
	if err == nil {
		err = g.backend.Domain.Run(r.Context(), func() (err error) {
			result, err = op.run(c)
			return err
		})
	}
	switch {
	case err != nil && c.answered:
		panic(http.ErrAbortHandler) // so that the client does not take what it has for the whole
	case err != nil:
		thrown := throw(err, c.path)
		w.WriteHeader(thrown.httpStatus())
		result = map[string]map[string]string{"RemoteException": {
			"exception": thrown.class[strings.LastIndexByte(thrown.class, '.')+1:], "javaClassName": thrown.class, "message": thrown.message,
		}}
	case result == nil:
		return
	}
	_ = json.NewEncoder(w).Encode(result) // the client has gone
}

func (g *Gateway) understand(c *webCall) (op webOp, err error) {
	if err := g.fromNoPage(c.r); err != nil {
		return op, err
	}
	name, ok := strings.CutPrefix(c.r.URL.Path, webPrefix)
	if c.path = path.Clean("/" + name); !ok || name != "" && name[0] != '/' {
		return op, &exception{fileNotFound, "WebHDFS is under " + webPrefix + "/"}
	}
	if c.parameters, err = parseParameters(c.r.URL.RawQuery); err != nil {
		return op, err
	}
	if c.session, err = g.admit(c.r.Context().Value(visitorKey{}).(visitor), cmp.Or(c.text("doas"), c.text("user.name"), anonymous)); err != nil {
		return op, err
	}
	if op = g.webOps[strings.ToUpper(c.text("op"))]; op.method != c.r.Method {
		return op, invalidParameter("op", "%.100s is not a valid %s operation.", strings.ToUpper(c.text("op")), c.r.Method)
	}
	return op, nil
}

// fromNoPage refuses what a page has made a browser send. A page whose own name has been made to
// resolve to this host need not show in the headers, but then that name does.
func (g *Gateway) fromNoPage(r *http.Request) error {
	site, referer := r.Header.Get("Sec-Fetch-Site"), r.Referer() // some programs name the first step as that of the second
	if site != "" && site != "none" || r.Header.Get("Origin") != "" || referer != "" && !strings.HasPrefix(referer, "http://"+r.Host+webPrefix) {
		return status.Denied.Errorf("Permission denied: a web page may not use the gateway")
	}
	host := strings.TrimSuffix((&url.URL{Host: r.Host}).Hostname(), ".")
	own, _ := os.Hostname() // without one, it is known by its other names
	_, notNumeric := netip.ParseAddr(host)
	for _, known := range append([]string{"localhost", own, g.options.Advertise, g.options.WebHDFS}, g.options.Names...) {
		if notNumeric == nil || strings.EqualFold(host, (&url.URL{Host: known}).Hostname()) {
			return nil
		}
	}
	return status.Denied.Errorf("Permission denied: the gateway is not known as %.100q; use its address, or start it with --advertise NAME", host)
}

// redirect sends the client back to where it came, which it is sure to reach, for the step that moves the data.
func (c *webCall) redirect() (document, error) {
	if c.err != nil {
		return nil, c.err
	}
	query := url.Values{}
	for name, values := range c.values {
		if name != "noredirect" {
			query[name] = values
		}
	}
	query.Set("op", strings.ToUpper(c.text("op")))
	query.Set("data", "true")
	location := url.URL{Scheme: "http", Host: cmp.Or(c.r.Host, net.JoinHostPort(c.host, fmt.Sprint(c.port))), Path: webPrefix + c.path, RawQuery: query.Encode()}
	if c.truth("noredirect", false) {
		return map[string]string{"Location": location.String()}, nil
	}
	c.w.Header().Set("Location", location.String())
	c.w.Header().Set("Content-Type", "application/octet-stream")
	c.w.WriteHeader(http.StatusTemporaryRedirect)
	return nil, nil
}
