package api

import (
	"context"
	"net/http"
	"net/url"
	"time"
)

// ShapeKind tells an area from a line.
type ShapeKind string

// The kinds of shape.
const (
	Area ShapeKind = "area"
	Line ShapeKind = "line"
)

// Shape is an area or a line of the plan.
type Shape struct {
	ID    string    `json:"id"`
	Name  string    `json:"name"`
	Shape ShapeKind `json:"shape"`
	// Points are latitude and longitude. An area's last is not a repeat of its first.
	Points [][2]float64 `json:"points"`
	// Assigned names people or imported tracks, and AssignedIDs has the [Track.ID] of each.
	Assigned    []string `json:"assigned"`
	AssignedIDs []string `json:"assigned_ids"`
	// Ours means that it is assigned to the [User] or, for the owner, to one of the node's trackers.
	Ours bool `json:"ours"`
	// Assignment differs each time that people are set, and AssignedBy is who set them.
	Assignment *string `json:"assignment"`
	AssignedBy *string `json:"assigned_by"`
	// Status is "planned", "searching" or "done".
	Status string  `json:"status"`
	Note   *string `json:"note"`
	// AreaM2 is nil for a line. LengthM is an area's perimeter.
	AreaM2  *float64 `json:"area_m2"`
	LengthM float64  `json:"length_m"`
	// Swept, from 0 to 1, is the share of an area within half of SweepM of its people's tracks.
	// It is nil for a line, and wherever a shape is not from [Client.Plan].
	SweepM float64  `json:"sweep_m"`
	Swept  *float64 `json:"swept"`
	// By is who last changed it.
	By   string     `json:"by"`
	Time *time.Time `json:"time"`
}

// ShapeEdit changes the shape with an ID or, without one, that with the name. It leaves alone
// whatever it does not give. With Points, it makes the shape if there is none of that name.
type ShapeEdit struct {
	ID string `json:"id,omitempty"`
	// Name, with an ID, renames the shape.
	Name string `json:"name,omitempty"`
	// New makes a shape even if the name is taken, and then numbers the name.
	New bool `json:"new,omitempty"`
	// Shape and Points go together.
	Shape  ShapeKind   `json:"shape,omitempty"`
	Points [][]float64 `json:"points,omitempty"`
	// Assigned has names or IDs. An empty list takes the shape from everyone.
	Assigned *[]string `json:"assigned,omitempty"`
	Status   *string   `json:"status,omitempty"`
	SweepM   *float64  `json:"sweep_m,omitempty"`
	Note     *string   `json:"note,omitempty"`
}

// EditedShape answers a [ShapeEdit].
type EditedShape struct {
	Shape
	// Notes are sentences to show to whoever made the edit, such as that the outline was simplified.
	Notes []string `json:"notes"`
}

// Sweep is the ground that the people of one shape have covered, in and around it.
type Sweep struct {
	// ID is the shape's, and SweepM and Swept are as in it.
	ID     string   `json:"id"`
	SweepM float64  `json:"sweep_m"`
	Swept  *float64 `json:"swept"`
	// Strips are the centre lines, as latitude and longitude. They must not be joined.
	// One with a single point is a disc.
	Strips [][][2]float64 `json:"strips"`
}

// Plan lists the shapes, ours first and then by name, with the share of each that was swept in a span of time.
func (c Client) Plan(ctx context.Context, in Scope) ([]Shape, error) {
	return ask[[]Shape](ctx, c, http.MethodGet, "/plan?"+in.Query().Encode(), nil)
}

// EditShape makes or changes a shape.
func (c Client) EditShape(ctx context.Context, edit ShapeEdit) (EditedShape, error) {
	return ask[EditedShape](ctx, c, http.MethodPost, "/plan", edit)
}

// DeleteShape deletes the shape with a name or an ID.
func (c Client) DeleteShape(ctx context.Context, name string) error {
	return c.tell(ctx, http.MethodDelete, "/plan?name="+url.QueryEscape(name), nil)
}
