package matfile

import (
	"errors"

	"repro/internal/formats/array"
)

func isV73(data []byte) bool {
	return len(data) >= headerLength && string(data[124:128]) == "\x00\x02IM"
}

func readV73([]byte, *array.Budget) (array.Value, error) {
	return array.Value{}, errors.New("MAT version 7.3 is not supported; save the file with save -v7")
}
