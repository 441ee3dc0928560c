; why: the inline assembly whose meaning is known executes, and any other is never guessed at.

target triple = "x86_64-unknown-linux-gnu"

; check: outcomes --function tied --arg 3 --arg 10 => i32 7
define i32 @tied(i32 %a, i32 %b) {
  %pair = call { i32, i32 } asm sideeffect "# keep", "=r,=r,1,0,~{memory}"(i32 %a, i32 %b)
  %first = extractvalue { i32, i32 } %pair, 0
  %second = extractvalue { i32, i32 } %pair, 1
  %r = sub i32 %first, %second
  ret i32 %r
}

; check: outcomes --function through_memory => i32 5
define i32 @through_memory() {
  %slot = alloca i32
  call void asm sideeffect "", "=*r|m,0,~{memory}"(ptr elementtype(i32) %slot, i32 5)
  call void asm sideeffect "rep; nop\0Amfence", "*m,~{memory}"(ptr elementtype(i32) %slot)
  %r = load i32, ptr %slot
  ret i32 %r
}

; The vendor starts with "Genu", and of the features in `ecx` the processor has none.
; check: outcomes --function vendor => i32 1970169159
define i32 @vendor() {
  %all = call { i32, i32, i32, i32 } asm "xchgq %rbx,${1:q}\0Acpuid\0Axchgq %rbx,${1:q}", "={ax},=r,={cx},={dx},0"(i32 0)
  %r = extractvalue { i32, i32, i32, i32 } %all, 1
  ret i32 %r
}

; check: outcomes --function either_dialect => i32 1970169159
define i32 @either_dialect() {
  %all = call { i32, i32, i32, i32 } asm "xchg$(q$|$) $(%$|$)rbx,${1:q}\0Acpuid\0Axchg$(q$|$) $(%$|$)rbx,${1:q}", "={ax},=r,={cx},={dx},0"(i32 0)
  %r = extractvalue { i32, i32, i32, i32 } %all, 1
  ret i32 %r
}

; check: outcomes --function features => i32 0
define i32 @features() {
  %all = call { i32, i32, i32, i32 } asm sideeffect inteldialect "mov ${0:q}, rbx\0Acpuid\0Axchg ${0:q}, rbx", "=&r,=&{ax},=&{cx},=&{dx},1,2"(i32 1, i32 0)
  %r = extractvalue { i32, i32, i32, i32 } %all, 2
  ret i32 %r
}

; check: outcomes --function goes --arg false => i32 9
; check: outcomes --function goes --arg true => i32 2
define i32 @goes(i1 %jumps) {
entry:
  br i1 %jumps, label %jump, label %stay
stay:
  %kept = callbr i32 asm "", "=r,0,!i"(i32 9) to label %fall [label %first]
jump:
  callbr void asm sideeffect "jmp ${1:l}", "!i,!i"() to label %first [label %first, label %second]
fall:
  ret i32 %kept
first:
  ret i32 1
second:
  ret i32 2
}

; Where unknown assembly goes is the same on both sides.
; check: compare --src-fn labels --tgt-fn labels_merged => refines
; check: compare --src-fn labels --tgt-fn labels_swapped => counterexample
; check: compare --src-fn labels --tgt-fn output_lost => counterexample
define i32 @labels() {
entry:
  %out = callbr i32 asm sideeffect "test", "=r,!i,!i"() to label %fall [label %first, label %second]
fall:
  ret i32 0
first:
  ret i32 1
second:
  ret i32 %out
}

define i32 @labels_merged() {
entry:
  %out = callbr i32 asm sideeffect "test", "=r,!i,!i"() to label %end [label %first, label %second]
first:
  br label %end
second:
  br label %end
end:
  %r = phi i32 [ 0, %entry ], [ 1, %first ], [ %out, %second ]
  ret i32 %r
}

define i32 @labels_swapped() {
entry:
  %out = callbr i32 asm sideeffect "test", "=r,!i,!i"() to label %fall [label %second, label %first]
fall:
  ret i32 0
first:
  ret i32 1
second:
  ret i32 %out
}

define i32 @output_lost() {
entry:
  %out = callbr i32 asm sideeffect "test", "=r,!i,!i"() to label %fall [label %first, label %fall]
fall:
  ret i32 0
first:
  ret i32 1
}

; check: outcomes --function forwarded => i64 7
define i64 @second_argument(i32 %count, ...) {
  %list = alloca [24 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  %skipped = va_arg ptr %list, double
  %r = va_arg ptr %list, i64
  ret i64 %r
}

define i64 @inner_thunk(i32 %count, ...) "thunk" {
  %r = musttail call i64 (i32, ...) @second_argument(i32 %count, ...)
  ret i64 %r
}

define i64 @outer_thunk(i32 %count, ...) "thunk" {
  %r = musttail call i64 (i32, ...) @inner_thunk(i32 %count, ...)
  ret i64 %r
}

define i64 @forwarded() {
  %r = call i64 (i32, ...) @outer_thunk(i32 2, double 1.0, i64 7)
  ret i64 %r
}
