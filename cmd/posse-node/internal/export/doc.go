// Package export writes a search as GPX, GeoJSON, CSV, KML or CalTopo's GeoJSON, and its log as CSV.
//
// A track is written in fix order, and split into segments at its gaps. Times are those of
// the fixes, in UTC, and altitude is above sea level. An area's ring is closed, and runs
// counterclockwise.
//
// # GPX 1.1
//
// A track is a trk, with a trkseg for each segment. A marker is a wpt, with its kind as the
// type. A shape is a rte, of type "area" or "line". A note is the desc. Statuses, sweep
// widths and who is assigned are left out.
//
// # GeoJSON (RFC 7946)
//
// Every feature has the properties kind, name and id. The others depend on the kind:
//
//	track       segment, times, altitudes_m
//	marker      time, marker_kind, note
//	area, line  status, assigned, sweep_m, note
//
// A segment is a LineString, or a Point if it has only one. One that crosses longitude 180
// is cut there into two features with the same segment, and the points of the cut have no time.
//
// # KML 2.2
//
// A track is a gx:MultiTrack or, if it has no times, LineStrings. A shape is coloured by its
// status. ExtendedData has kind, name, id, note, marker_kind, status, assigned and sweep_m.
//
// # CalTopo
//
// A segment is a Shape, and is not cut at longitude 180. A marker is a Marker, with a symbol
// for its kind. A shape is an Assignment once it has people or has been begun, and else a
// Shape. A track with no times is imported again as a line.
//
// # CSV (RFC 4180)
//
// Every row below the header is a track point. Lines end in CRLF, and an unknown value is
// empty. A name that begins with =, +, - or @ gets a leading apostrophe, so that a
// spreadsheet does not run it.
package export
