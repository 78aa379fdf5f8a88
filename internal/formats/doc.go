// Package formats has no code of its own: each file format is a package below it. Its tests
// compare those readers with NumPy, SciPy, h5py and Pillow on real data.
//
// Every reader takes a file's bytes and returns errors that do not name the file.
// The scripts in testdata write the fixtures and the checksums.
package formats
