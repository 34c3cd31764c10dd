package web

import "net/http"

// routes says who may use each route of the API. docs/api.md repeats it.
func (s *server) routes() map[audience]map[string]route {
	return map[audience]map[string]route{
		everyone: {
			"GET /status":            s.getStatus,
			"GET /events":            s.events,
			"GET /people":            s.getPeople,
			"GET /messages":          s.inOperation(getMessages),
			"GET /messages/follow":   followMessages,
			"GET /sos/ended":         s.getEndedCalls,
			"GET /markers":           s.getMarkers,
			"GET /plan":              sweeping(sweepLimit, s.inOperation(getPlan)),
			"GET /sweeps":            sweeping(sweepLimit, s.inOperation(getSweeps)),
			"GET /place":             s.getPlace,
			"GET /tracks":            s.getTracks,
			"GET /trails":            s.getTrails,
			"GET /map":               s.getMap,
			"GET /map/file":          s.getMapFile,
			"GET /tiles/{z}/{x}/{y}": s.getTile,
		},
		ownerAndWatchers: {
			"GET /log":    s.inOperation(getLog),
			"GET /export": s.inOperation(getExport),
		},
		ownerAndPhones: {
			"POST /fix":            command(s.fix),
			"POST /messages":       send,
			"POST /messages/shown": command(markShown),
			"POST /sos":            command(s.raiseSOS),
			"POST /sos/cancel":     byName(s.cancelSOS),
			"POST /sos/answer":     command(answerSOS),
			"POST /markers":        command(s.mark),
			"POST /markers/new":    s.newMarker,
			"DELETE /markers":      unmark,
			"POST /plan":           s.editShape,
		},
		owner: {
			"POST /sos/close":     command(s.closeSOS),
			"GET /crew":           s.getCrew,
			"POST /crew/lead":     byName(s.Node.AppointLead),
			"POST /crew/follow":   byName(s.Node.FollowLead),
			"POST /crew/away":     byName(s.Node.MarkAway),
			"GET /crew/handover":  s.getHandover,
			"POST /crew/remove":   command(s.removeMember),
			"GET /operations":     s.getOperations,
			"POST /operations":    command(s.beginOperation),
			"DELETE /operations":  s.forgetOperation,
			"DELETE /plan":        s.deleteShape,
			"GET /phones":         s.getPhones,
			"POST /phones":        s.addPhone,
			"DELETE /phones":      s.removePhone,
			"GET /guests":         s.getGuests,
			"GET /guests/invite":  s.getGuestInvite,
			"POST /guests/admit":  byName(s.Node.AdmitGuest),
			"POST /guests/ignore": byName(s.Node.IgnoreGuest),
			"POST /tracks/rename": command(s.renameTrack),
			"DELETE /tracks":      s.removeTrack,
			"POST /import":        s.importFile,
		},
	}
}

func (s *server) apiHandler() http.Handler {
	mux := http.NewServeMux()
	for who, routes := range s.routes() {
		for pattern, handler := range routes {
			mux.Handle(pattern, who.allow(handler))
		}
	}
	mux.Handle("/", route(func(_ http.ResponseWriter, r *http.Request) error {
		return refuse(http.StatusNotFound, "the API has no %s %s", r.Method, r.URL.Path)
	}))
	return mux
}
