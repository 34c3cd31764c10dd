package web

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/cases"

	"github.com/posse-mesh/posse/cmd/posse-node/internal/api"
)

// checkQuery refuses a query of which [url.URL.Query] and [url.Values.Get] would drop a part.
func checkQuery(raw string) error {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return refuse(http.StatusBadRequest, "the query cannot be read: %v; percent-encode its values", err)
	}
	for key, values := range query {
		if len(slices.Compact(values)) > 1 {
			return refuse(http.StatusBadRequest, "%v", givenTwice(key))
		}
	}
	return nil
}

func givenTwice(key string) error {
	return fmt.Errorf("%.40q is given twice, with different values", key)
}

// read decodes a request. No body is the same as {}. It drops nothing, since a
// "to" that is mistyped or misplaced would send a private text to everyone.
func read[T any](w http.ResponseWriter, r *http.Request) (request T, err error) {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "the request is over the limit of %d MiB", api.MaxBodyBytes>>20)
	if r.ContentLength > api.MaxBodyBytes {
		return request, tooLarge
	}
	for _, field := range reflect.VisibleFields(reflect.TypeFor[T]()) {
		if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && r.URL.Query().Has(key) {
			return request, refuse(http.StatusBadRequest, "this route takes no query: give %q as JSON in the body", key)
		}
	}
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, api.MaxBodyBytes))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return request, tooLarge
	}
	if err == nil && len(bytes.TrimSpace(body)) > 0 {
		err = decodeWhole(body, &request)
	}
	if err != nil {
		return request, refuse(http.StatusBadRequest, "the request is not the JSON that this route takes: %v", err)
	}
	return request, nil
}

// decodeWhole refuses what package json would skip, overwrite or replace.
func decodeWhole(body []byte, request any) error {
	if !utf8.Valid(body) {
		return errors.New("it is not UTF-8")
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(request); err != nil {
		return err
	}
	if _, err := decoder.Token(); !errors.Is(err, io.EOF) {
		return errors.New("more follows the first value")
	}
	return checkKeys(body)
}

// checkKeys takes a valid object, or null. Like package json, it ignores a key's case.
func checkKeys(body []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	given := map[string]json.RawMessage{}
	_, err := decoder.Token()
	for err == nil && decoder.More() {
		var value json.RawMessage
		token, _ := decoder.Token() // Decode meets the same error.
		err = decoder.Decode(&value)
		key := cases.Fold().String(fmt.Sprint(token))
		if first, again := given[key]; again && !bytes.Equal(first, value) {
			return givenTwice(fmt.Sprint(token))
		}
		given[key] = value
	}
	return err
}
