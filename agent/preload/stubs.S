/* See stubs.h. A stub leaves the address of its struct stub in a scratch register. */
#include "calls/functions.h"

    .globl stubs_first_call
    .hidden stubs_first_call

#if defined(__x86_64__)

.macro jump_through stub
    endbr64
    lea \stub(%rip), %r11
    jmp *(%r11)
.endm

    .text
stubs_first_call:
    .cfi_startproc
    endbr64
    .irp register, rax, rdi, rsi, rdx, rcx, r8, r9
    push %\register
    .cfi_adjust_cfa_offset 8
    .endr
    mov %r11, %rdi
    call stubs_resolve
    mov %rax, %r11
    .irp register, r9, r8, rcx, rdx, rsi, rdi, rax
    pop %\register
    .cfi_adjust_cfa_offset -8
    .endr
    jmp *%r11
    .cfi_endproc

#elif defined(__aarch64__)

.macro jump_through stub
    hint 34 /* bti c */
    adrp x17, \stub
    add x17, x17, :lo12:\stub
    ldar x16, [x17]
    br x16
.endm

    .text
stubs_first_call:
    .cfi_startproc
    hint 34
    stp x29, x30, [sp, -80]!
    .cfi_def_cfa_offset 80
    .cfi_offset x29, -80
    .cfi_offset x30, -72
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    mov x0, x17
    bl stubs_resolve
    mov x16, x0
    ldp x0, x1, [sp, 16]
    ldp x2, x3, [sp, 32]
    ldp x4, x5, [sp, 48]
    ldp x6, x7, [sp, 64]
    ldp x29, x30, [sp], 80
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    br x16
    .cfi_endproc

#else
#error "The agent runs on x86-64 and AArch64."
#endif

.macro stub name
    .section .rodata
.Lname_\name:
    .asciz "\name"
    .data
.Lstub_\name:
    .quad stubs_first_call, .Lcode_\name, .Lname_\name
    .text
    .balign 16
    .globl \name
    .type \name, %function
\name:
.Lcode_\name:
    jump_through .Lstub_\name
    .size \name, . - \name
.endm

/* A Fortran function has no profiling name in common to all libraries: its pair is itself twice. */
.macro pair name, style
    stub \name
.ifc \style, FORTRAN
    .data
    .quad stubs_first_call, .Lcode_\name, .Lname_\name
.else
    stub P\name
.endif
.endm

#define PAIR(symbol, name, style, ...) pair symbol, style;
#define PAIRS(name, forms, ...)        FORMS_##forms(PAIR, name, __VA_ARGS__)

    .data
    .balign 8
    .globl stubs
    .hidden stubs
stubs:
ALL_ROWS(PAIRS)

    .section .note.GNU-stack, "", %progbits
