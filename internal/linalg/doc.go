// Package linalg is the dense linear algebra that the models spend their time in.
//
// It has two levels. [Gemm] and the functions on slices write into the caller's memory and allocate
// nothing. The functions on gonum matrices return new matrices and leave their arguments untouched.
// Mismatched sizes are a programming error and panic, as in gonum.
//
// Every result is bit-identical for any number of cores, and on all machines that give the same
// [Arithmetic]. The assembly for AVX2 and for AVX-512 is generated from one description, in asm, and
// keeps the order of every sum.
package linalg
