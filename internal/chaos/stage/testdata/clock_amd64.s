#include "textflag.h"

// chaosClock is clock_gettime(DI, SI), called as C would call it.
TEXT chaosClock<>(SB),NOSPLIT|NOFRAME,$0
	PUSHQ	DI
	PUSHQ	SI
	PUSHQ	SI // to align the stack
	MOVQ	·chaosKernelClock(SB), AX
	CALL	AX
	POPQ	SI
	POPQ	SI
	POPQ	DI
	TESTL	DI, DI // CLOCK_REALTIME is 0
	JNE	done
	MOVQ	·chaosOffset(SB), CX
	MOVQ	(CX), CX
	ADDQ	CX, (SI)
done:
	RET

TEXT ·chaosClockAddress(SB),NOSPLIT,$0-8
	LEAQ	chaosClock<>(SB), AX
	MOVQ	AX, ret+0(FP)
	RET
