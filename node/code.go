package node

import (
	"encoding/base32"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"
)

// A code is an invite's payload made fit for typing: a version, the payload's
// length as a uvarint, the payload, and the CRC-32 of all that, in Crockford's
// base 32. Every later version must keep the first byte and the last four.
const (
	firstCodeVersion = 1 // of an invite under a crew's first secret
	codeVersion      = 2 // of one after a handover
	codeAlphabet     = "0123456789abcdefghjkmnpqrstvwxyz"
	codeGroup        = 5 // characters between hyphens

	maxPayload  = 1024 // which still fits a QR
	maxCodeText = 8 * maxPayload
)

var (
	codeEncoding = base32.NewEncoding(codeAlphabet).WithPadding(base32.NoPadding)
	lookalikes   = strings.NewReplacer("o", "0", "i", "1", "l", "1")
	errMistyped  = errors.New("the invite is mistyped: its checksum does not match")
)

func frameCode(version byte, payload []byte) []byte {
	b := append(binary.AppendUvarint([]byte{version}, uint64(len(payload))), payload...)
	return binary.BigEndian.AppendUint32(b, crc32.ChecksumIEEE(b))
}

func encodeCode(version byte, payload []byte) string {
	var groups []string
	for group := range slices.Chunk(codeEncoding.AppendEncode(nil, frameCode(version, payload)), codeGroup) {
		groups = append(groups, string(group))
	}
	return strings.Join(groups, "-")
}

func decodeCode(code string) (version byte, payload []byte, err error) {
	text, err := cleanCode(code)
	if err != nil {
		return 0, nil, err
	}
	// The padding lets a code that is cut anywhere show its declared length.
	padded, err := codeEncoding.DecodeString(text + strings.Repeat("0", 16-len(text)%8))
	if err != nil {
		return 0, nil, err
	}
	size, n := binary.Uvarint(padded[1:])
	b := padded[:codeEncoding.DecodedLen(len(text))]
	end := len(b) - crc32.Size
	intact := end > 0 && binary.BigEndian.Uint32(b[end:]) == crc32.ChecksumIEEE(b[:end]) && codeEncoding.EncodeToString(b) == text

	switch {
	case intact && b[0] > codeVersion:
		return 0, nil, fmt.Errorf("the invite is from a newer version of posse (format %d, and this one reads %d): upgrade", b[0], codeVersion)
	case n <= 0 || size > maxPayload:
		return 0, nil, errMistyped
	case intact && b[0] >= firstCodeVersion && 1+n+int(size) == end:
		return b[0], b[1+n : end], nil
	}
	// If it is the length itself that is mistyped, the true one mends the checksum.
	for start := 2; start <= min(3, end); start++ {
		for version := byte(firstCodeVersion); version <= codeVersion; version++ {
			if slices.Equal(frameCode(version, b[start:end])[start:], b[start:]) {
				return 0, nil, errMistyped
			}
		}
	}
	if want := codeEncoding.EncodedLen(1 + n + int(size) + crc32.Size); len(text) < want {
		return 0, nil, fmt.Errorf("the invite is cut short: characters are missing, as it has only %d", len(text))
	}
	return 0, nil, errMistyped
}

// cleanCode leaves only the characters of the alphabet.
func cleanCode(code string) (string, error) {
	if len(code) > maxCodeText {
		return "", fmt.Errorf("the invite is %d bytes long, and the limit is %d", len(code), maxCodeText)
	}
	var text strings.Builder
	for _, r := range lookalikes.Replace(strings.ToLower(code)) {
		switch {
		case strings.ContainsRune(codeAlphabet, r):
			text.WriteRune(r)
		case !unicode.In(r, unicode.White_Space, unicode.Dash, unicode.Cf):
			return "", fmt.Errorf("the invite is mistyped: no invite has a %q", r)
		}
	}
	if text.Len() == 0 {
		return "", errors.New("the invite is empty")
	}
	return text.String(), nil
}
