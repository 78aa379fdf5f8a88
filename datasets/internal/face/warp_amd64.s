#include "go_asm.h"
#include "textflag.h"

DATA lanes<>+0(SB)/8, $0x0000000100000000
DATA lanes<>+8(SB)/8, $0x0000000300000002
DATA lanes<>+16(SB)/8, $0x0000000500000004
DATA lanes<>+24(SB)/8, $0x0000000700000006
GLOBL lanes<>(SB), RODATA|NOPTR, $32

// fours gathers each channel's neighbours: upper left, lower left, upper right, lower right.
DATA fours<>+0(SB)/8, $0x0e040b010d030a00
DATA fours<>+8(SB)/8, $0x808080800f050c02
GLOBL fours<>(SB), RODATA|NOPTR, $16

// threes drops the fourth byte of each pixel.
DATA threes<>+0(SB)/8, $0x0908060504020100
DATA threes<>+8(SB)/8, $0x808080800e0d0c0a
GLOBL threes<>(SB), RODATA|NOPTR, $16

#define SPLAT(value, X, Y) MOVL value, AX; VMOVD AX, X; VPBROADCASTD X, Y

// NEIGHBOURS loads two pixels from each of two rows. Those of the lower are read from two bytes early,
// so that the read ends within the picture. Plain loads are several times as quick as VPGATHERDD.
#define NEIGHBOURS(k, X) MOVL (4*k)(SP), AX; VMOVQ (SI)(AX*1), X; VMOVHPS -2(DX)(AX*1), X, X

// PIXELS interpolates pixels k and k+4, first down and then across. VPMADDUBSW wants one side signed,
// so the levels are lowered by 128, and Y13 adds that back.
#define PIXELS(k, X, Y) \
	NEIGHBOURS(k, X); NEIGHBOURS((k+4), X14); VINSERTI128 $1, X14, Y, Y; \
	VPSHUFB Y6, Y, Y; VPXOR Y5, Y, Y; \
	VPSHUFD $(0x55*k), Y7, Y14; VPMADDUBSW Y, Y14, Y; \
	VPSHUFD $(0x55*k), Y8, Y14; VPMADDWD Y, Y14, Y; \
	VPADDD Y13, Y, Y; VPSRLD $14, Y, Y

// func fillAVX2(row, pix *byte, count int, l *line)
TEXT ·fillAVX2(SB), NOSPLIT, $32-32
	MOVQ row+0(FP), DI
	MOVQ pix+8(FP), SI
	MOVQ count+16(FP), CX
	MOVQ l+24(FP), BX
	MOVQ line_stride(BX), DX
	LEAQ (SI)(DX*8), R8
	ADDQ SI, DX

	// Y0 and Y1 are the places, and Y2 and Y3 how far eight pixels move them.
	VPBROADCASTD   line_dx(BX), Y2
	VPBROADCASTD   line_dy(BX), Y3
	VPMULLD        lanes<>(SB), Y2, Y0
	VPMULLD        lanes<>(SB), Y3, Y1
	VPBROADCASTD   line_x(BX), Y4
	VPBROADCASTD   line_y(BX), Y5
	VPADDD         Y4, Y0, Y0
	VPADDD         Y5, Y1, Y1
	VPSLLD         $3, Y2, Y2
	VPSLLD         $3, Y3, Y3
	SPLAT($128, X4, Y4)
	SPLAT($0x80808080, X5, Y5)
	SPLAT($(128<<14+1<<13), X13, Y13)
	VBROADCASTI128 fours<>(SB), Y6

eight:
	VPXOR        Y15, Y15, Y15
	VPMAXSD      Y15, Y0, Y9
	VPMAXSD      Y15, Y1, Y10
	VPBROADCASTD line_lastX(BX), Y14
	VPBROADCASTD line_lastY(BX), Y15
	VPMINSD      Y14, Y9, Y9
	VPMINSD      Y15, Y10, Y10

	// The stack gets the offset of each upper left neighbour.
	VPSRLD       $16, Y10, Y11
	VPBROADCASTD line_stride(BX), Y14
	VPMULLD      Y14, Y11, Y11
	VPSRLD       $16, Y9, Y14
	VPADDD       Y14, Y11, Y11
	VPADDD       Y14, Y14, Y14
	VPADDD       Y14, Y11, Y11
	VMOVDQU      Y11, (SP)

	// The networks have pushed the picture out of the caches, so ask early for what lies eight rows below.
	VMOVD      X11, AX
	PREFETCHT0 (R8)(AX*1)

	// Y8 = the words (whole − right, right), and Y7 = the bytes (whole − low, low), twice.
	VPSLLD $16, Y9, Y9
	VPSRLD $25, Y9, Y9
	VPSUBD Y9, Y4, Y8
	VPSLLD $16, Y9, Y9
	VPOR   Y9, Y8, Y8
	VPSLLD $16, Y10, Y10
	VPSRLD $25, Y10, Y10
	VPSUBD Y10, Y4, Y7
	VPSLLD $8, Y10, Y10
	VPOR   Y10, Y7, Y7
	VPSLLD $16, Y7, Y10
	VPOR   Y10, Y7, Y7

	PIXELS(0, X9, Y9)
	PIXELS(1, X10, Y10)
	PIXELS(2, X11, Y11)
	PIXELS(3, X12, Y12)
	VPACKUSDW      Y10, Y9, Y9
	VPACKUSDW      Y12, Y11, Y11
	VPACKUSWB      Y11, Y9, Y9
	VBROADCASTI128 threes<>(SB), Y14
	VPSHUFB        Y14, Y9, Y9
	VEXTRACTI128   $1, Y9, X10
	VMOVDQU        X9, (DI)
	VMOVQ          X10, 12(DI)
	VPEXTRD        $2, X10, 20(DI)

	VPADDD Y2, Y0, Y0
	VPADDD Y3, Y1, Y1
	ADDQ   $24, DI
	SUBQ   $8, CX
	JNZ    eight
	VZEROUPPER
	RET
