#include "textflag.h"

// NEXT_ROW points next at the row after previous, or at previous again if a has only count rows.
#define NEXT_ROW(previous, next, count) \
	ADD  R2, previous, next;       \
	CMP  $count, R4;               \
	CSEL GT, next, previous, next

#define CLEAR(s0, s1, s2, s3) \
	VEOR s0.B16, s0.B16, s0.B16; \
	VEOR s1.B16, s1.B16, s1.B16; \
	VEOR s2.B16, s2.B16, s2.B16; \
	VEOR s3.B16, s3.B16, s3.B16

// ACCUMULATE adds the entry at row, times the row of b in V24 to V27, to four sums.
#define ACCUMULATE(row, entry, s0, s1, s2, s3) \
	VLD1R (row), [entry.D2];       \
	ADD   R3, row;                 \
	VFMLA entry.D2, V24.D2, s0.D2; \
	VFMLA entry.D2, V25.D2, s1.D2; \
	VFMLA entry.D2, V26.D2, s2.D2; \
	VFMLA entry.D2, V27.D2, s3.D2

// func tile(sums *[48]float64, a *float64, aRow, aStep, rows int, b *float64, bStep, depth int)
TEXT ·tile(SB), NOSPLIT, $0-64
	MOVD sums+0(FP), R0
	MOVD a+8(FP), R8
	MOVD aRow+16(FP), R2
	MOVD aStep+24(FP), R3
	MOVD rows+32(FP), R4
	MOVD b+40(FP), R5
	MOVD bStep+48(FP), R6
	MOVD depth+56(FP), R7
	LSL  $3, R2
	LSL  $3, R3
	LSL  $3, R6

	NEXT_ROW(R8, R9, 1)
	NEXT_ROW(R9, R10, 2)
	NEXT_ROW(R10, R11, 3)
	NEXT_ROW(R11, R12, 4)
	NEXT_ROW(R12, R13, 5)

	CLEAR(V0, V1, V2, V3)
	CLEAR(V4, V5, V6, V7)
	CLEAR(V8, V9, V10, V11)
	CLEAR(V12, V13, V14, V15)
	CLEAR(V16, V17, V18, V19)
	CLEAR(V20, V21, V22, V23)

step:
	VLD1 (R5), [V24.D2, V25.D2, V26.D2, V27.D2]
	ADD  R6, R5
	ACCUMULATE(R8, V28, V0, V1, V2, V3)
	ACCUMULATE(R9, V29, V4, V5, V6, V7)
	ACCUMULATE(R10, V30, V8, V9, V10, V11)
	ACCUMULATE(R11, V31, V12, V13, V14, V15)
	ACCUMULATE(R12, V28, V16, V17, V18, V19)
	ACCUMULATE(R13, V29, V20, V21, V22, V23)
	SUBS $1, R7
	BNE  step

	VST1.P [V0.D2, V1.D2, V2.D2, V3.D2], 64(R0)
	VST1.P [V4.D2, V5.D2, V6.D2, V7.D2], 64(R0)
	VST1.P [V8.D2, V9.D2, V10.D2, V11.D2], 64(R0)
	VST1.P [V12.D2, V13.D2, V14.D2, V15.D2], 64(R0)
	VST1.P [V16.D2, V17.D2, V18.D2, V19.D2], 64(R0)
	VST1   [V20.D2, V21.D2, V22.D2, V23.D2], (R0)
	RET
