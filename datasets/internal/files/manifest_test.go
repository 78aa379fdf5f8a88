package files

import "testing"

func FuzzManifest(f *testing.F) {
	f.Add([]byte("file,label,view,first,last\na.csv,x,1,2,5\nb.csv,x,2,,\n"))
	f.Fuzz(func(t *testing.T, content []byte) {
		listed, _ := readManifest(content)
		for _, row := range listed.rows {
			if row.name == "" || row.first < 0 || row.last != 0 && row.first > row.last {
				t.Errorf("got %+v", row)
			}
		}
	})
}
