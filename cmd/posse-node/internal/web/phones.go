package web

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/phone"
	"github.com/posse-mesh/posse/cmd/posse-node/internal/watchers"
	"github.com/posse-mesh/posse/internal/crew"
	"github.com/posse-mesh/posse/node"
)

func (s *server) getPhones(w http.ResponseWriter, _ *http.Request) error {
	return reply(w, append(each(s.Node.Trackers(), s.phoneOf), each(s.Watchers.All(), s.watcherOf)...))
}

// addPhone gives no two the same name, since one command removes either.
func (s *server) addPhone(w http.ResponseWriter, r *http.Request) error {
	request, err := read[api.NewPhone](w, r)
	if err != nil {
		return err
	}
	name, err := crew.CleanName(request.Name)
	switch {
	case err != nil:
		return refuse(http.StatusBadRequest, "%v", err)
	case request.Watch:
		return s.addWatcher(w, name)
	case s.Watchers.Has(name):
		return refuse(http.StatusBadRequest, "%v", watchers.ErrTaken)
	}
	tracker, err := s.Node.AddTracker(r.Context(), name)
	if err != nil {
		return err
	}
	return reply(w, s.phoneOf(tracker))
}

func (s *server) addWatcher(w http.ResponseWriter, name string) error {
	if slices.ContainsFunc(s.Node.Who(), func(p node.Person) bool { return strings.EqualFold(p.Name, name) }) {
		return refuse(http.StatusBadRequest, "the crew has a %q already", name)
	}
	watcher, err := s.Watchers.Add(name)
	if errors.Is(err, watchers.ErrTaken) || errors.Is(err, watchers.ErrFull) {
		return refuse(http.StatusBadRequest, "%v", err)
	} else if err != nil {
		return err
	}
	return reply(w, s.watcherOf(watcher))
}

func (s *server) removePhone(w http.ResponseWriter, r *http.Request) error {
	name, _ := crew.CleanName(r.URL.Query().Get("name")) // An ID or a label need not be a good name.
	found, err := s.Watchers.Remove(name)
	if !found {
		err = s.Node.RemoveTracker(r.Context(), name)
	}
	return done(w, err)
}

func (s *server) phoneOf(t node.Tracker) api.Phone {
	base, appsWarning := phoneBase(s.Addr, machineAddrs)
	urls, page := phone.NewURLs(base, t.Token), s.pageLink(t.PageToken)
	if appsWarning != "" && page.warning == "" {
		page.warning = "the page can be reached, but tracker apps need plain HTTP, and " + appsWarning
	}
	if s.HTTPS == nil {
		page.notice = "Over plain HTTP a browser does not tell the page where it is. To have it report the position, run the node with --https. Or use a tracker app."
	}
	return api.Phone{
		Name:           t.Name,
		Page:           page.url,
		Notice:         orNil(page.notice),
		Traccar:        urls.Traccar,
		OsmAnd:         urls.OsmAnd,
		OwnTracks:      urls.OwnTracks,
		TraccarSetup:   urls.TraccarSetup(t.Name),
		OwnTracksSetup: urls.OwnTracksSetup(t.Name),
		OsmAndSetup:    urls.OsmAndTemplate(),
		Warning:        orNil(page.warning),
	}
}

func (s *server) watcherOf(w watchers.Watcher) api.Phone {
	page := s.pageLink(w.Token)
	return api.Phone{Name: w.Name, Watch: true, Page: page.url, Notice: orNil(page.notice), Warning: orNil(page.warning)}
}
