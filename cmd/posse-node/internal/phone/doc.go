// Package phone takes positions from tracking apps: Traccar Client, OsmAnd and OwnTracks.
// The formats follow the apps' source and documentation.
//
// A report is a GET or a POST:
//
//	Path                Request                          Speed  Battery
//	/t/TOKEN/traccar    query string or form body        knots  0 to 100
//	/t/TOKEN/traccar    JSON                             m/s    0 to 1
//	/t/TOKEN/osmand     query string; 0 means unknown    m/s    0 to 100
//	/t/TOKEN/owntracks  JSON; 0 means unknown, but for   km/h   0 to 100
//	                    the battery
//
// A time is Unix seconds, Unix milliseconds or ISO 8601. With none, the fix is as of now.
//
// A height should be above sea level, as iOS gives it. Android counts from the ellipsoid, which
// differs by up to 100 m. OwnTracks' is left out if the report could be Android's. The other
// apps do not name the system, so theirs is kept as given. OsmAnd has a correction of its own.
//
// The answers are:
//
//	200  Taken. A report with no usable fix counts as a sign of life.
//	400  Unreadable, and the body says why. An SOS in it is still raised.
//	401  The token is unknown.
//	413  The body is over [MaxBodyBytes].
//	503  The node could not store it. The app will send it again.
package phone
