package mapget

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for image.Decode
	_ "image/png"
	"net/http"
	"strings"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/tile"
)

// maxPixels is the greatest width or height of a tile.
const maxPixels = 2048

// checkImage refuses all but a whole PNG, JPEG or WebP image. It goes by the content,
// as servers send error pages with any status and type.
func checkImage(data []byte) error {
	kind, _, _ := strings.Cut(http.DetectContentType(data), ";")
	switch {
	case len(data) == 0:
		return errors.New("its answer is empty")
	case len(data) > tile.MaxBytes:
		return fmt.Errorf("its answer is larger than %d MiB", tile.MaxBytes>>20)
	case kind == "text/html":
		return errors.New("its answer is a web page, perhaps an error or a Wi-Fi login")
	case kind == "image/webp":
		if int64(binary.LittleEndian.Uint32(data[4:]))+8 > int64(len(data)) { // The header gives the length of the rest.
			return errors.New("its image is cut short")
		}
		return nil
	case kind != "image/png" && kind != "image/jpeg":
		return fmt.Errorf("its answer is %s, not PNG, JPEG or WebP; vector tiles cannot be used", kind)
	}
	if size, _, err := image.DecodeConfig(bytes.NewReader(data)); err == nil && max(size.Width, size.Height) > maxPixels {
		return fmt.Errorf("its image is %d by %d pixels, and the limit is %d", size.Width, size.Height, maxPixels)
	}
	if _, _, err := image.Decode(bytes.NewReader(data)); err != nil {
		return fmt.Errorf("its image is damaged: %w", err)
	}
	return nil
}
