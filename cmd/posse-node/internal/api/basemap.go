package api

// Map describes the node's raster tiles.
type Map struct {
	Name        string `json:"name"`
	Attribution string `json:"attribution"`
	MinZoom     int    `json:"min_zoom"`
	MaxZoom     int    `json:"max_zoom"`
	// Bounds are west, south, east and north.
	Bounds [4]float64 `json:"bounds"`
	// File is the base name of the map's file, and Bytes its size. Both are nil
	// for the demo's map, which has no file.
	File  *string `json:"file"`
	Bytes *int64  `json:"bytes"`
}
