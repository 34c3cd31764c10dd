package meshtasticwire

import (
	"bytes"
	"errors"
	"math"
	"reflect"
	"strconv"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
)

// A message is a struct whose fields are tagged with their numbers: `pb:"3"`, or `pb:"3,fixed"` for
// four little-endian bytes. A field is a bool, a 32-bit number, a string, bytes or a message. A pointer
// to one tells absent from zero, and a slice of messages is repeated.

var errMalformed = errors.New("malformed protobuf")

// Marshal encodes one of this package's messages.
func Marshal(message any) []byte {
	var b []byte
	for field, v := range reflect.ValueOf(message).Fields() {
		if !v.IsZero() {
			num, typ := wireTag(field)
			b = appendField(b, num, typ, reflect.Indirect(v))
		}
	}
	return b
}

// Unmarshal decodes one of this package's messages, and skips the fields that it does not have.
func Unmarshal[M any](b []byte) (M, error) {
	var message, none M
	if err := decode(b, reflect.ValueOf(&message).Elem()); err != nil {
		return none, err
	}
	return message, nil
}

func wireTag(field reflect.StructField) (protowire.Number, protowire.Type) {
	digits, fixed := strings.CutSuffix(field.Tag.Get("pb"), ",fixed")
	num, err := strconv.Atoi(digits)
	if err != nil {
		panic("meshtasticwire: no number for field " + field.Name)
	}
	t := field.Type
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch kind := t.Kind(); {
	case fixed:
		return protowire.Number(num), protowire.Fixed32Type
	case kind == reflect.Struct, kind == reflect.Slice, kind == reflect.String:
		return protowire.Number(num), protowire.BytesType
	}
	return protowire.Number(num), protowire.VarintType
}

func repeated(v reflect.Value) bool {
	return v.Kind() == reflect.Slice && v.Type().Elem().Kind() == reflect.Struct
}

func appendField(b []byte, num protowire.Number, typ protowire.Type, v reflect.Value) []byte {
	if repeated(v) {
		for _, element := range v.Seq2() {
			b = appendField(b, num, typ, element)
		}
		return b
	}
	b = protowire.AppendTag(b, num, typ)
	var number uint64
	switch v.Kind() {
	case reflect.Struct:
		return protowire.AppendBytes(b, Marshal(v.Interface()))
	case reflect.Slice:
		return protowire.AppendBytes(b, v.Bytes())
	case reflect.String:
		return protowire.AppendString(b, v.String())
	case reflect.Bool:
		number = protowire.EncodeBool(v.Bool())
	case reflect.Int32:
		number = uint64(v.Int())
	case reflect.Float32:
		number = uint64(math.Float32bits(float32(v.Float())))
	default:
		number = v.Uint()
	}
	if typ == protowire.Fixed32Type {
		return protowire.AppendFixed32(b, uint32(number))
	}
	return protowire.AppendVarint(b, number)
}

func decode(b []byte, message reflect.Value) error {
	for len(b) > 0 {
		num, typ, size := protowire.ConsumeField(b)
		if size < 0 {
			return errMalformed
		}
		_, _, tagSize := protowire.ConsumeTag(b)
		for field, v := range message.Fields() {
			if n, t := wireTag(field); n == num && (t != typ || set(v, typ, b[tagSize:size]) != nil) {
				return errMalformed
			}
		}
		b = b[size:]
	}
	return nil
}

// set gives a field the value in b, which is whole and of the field's wire type.
func set(v reflect.Value, typ protowire.Type, b []byte) error {
	switch {
	case repeated(v):
		v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
		v = v.Index(v.Len() - 1)
	case v.Kind() == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	var number uint32
	switch typ {
	case protowire.BytesType:
		b, _ = protowire.ConsumeBytes(b)
	case protowire.Fixed32Type:
		number, _ = protowire.ConsumeFixed32(b)
	default:
		wide, _ := protowire.ConsumeVarint(b)
		number = uint32(wide)
	}
	switch v.Kind() {
	case reflect.Struct:
		return decode(b, v)
	case reflect.Slice:
		v.SetBytes(bytes.Clone(b))
	case reflect.String:
		v.SetString(string(b))
	case reflect.Bool:
		v.SetBool(number != 0)
	case reflect.Int32:
		v.SetInt(int64(int32(number)))
	case reflect.Float32:
		v.SetFloat(float64(math.Float32frombits(number)))
	default:
		v.SetUint(uint64(number))
	}
	return nil
}
