; why: a rewrite flag allows the rewrites that LangRef names, where every instruction involved has it, and no others.

; `reassoc` regroups. The flags may be dropped on the way, but they may not be gained.
; check: compare --src-fn sum --tgt-fn regrouped => holds
; check: compare --src-fn sum --tgt-fn strictly_regrouped => holds
; check: compare --src-fn sum --tgt-fn difference => counterexample
; check: compare --src-fn half_flagged --tgt-fn regrouped => counterexample
; check: compare --src-fn strict_sum --tgt-fn sum => no-pass
; check: compare --src-fn half_flagged --tgt-fn sum => no-pass
; check: compare --src-fn sum --tgt-fn commuted => refines
; check: compare --src-fn sum --tgt-fn strict_sum => refines
define float @sum(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd reassoc nsz float %x, %y
  %r = fadd reassoc nsz float %a, %z
  ret float %r
}
define float @commuted(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd reassoc nsz float %y, %x
  %r = fadd reassoc nsz float %z, %a
  ret float %r
}
define float @regrouped(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd reassoc nsz float %y, %z
  %r = fadd reassoc nsz float %x, %a
  ret float %r
}
define float @strictly_regrouped(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd float %y, %z
  %r = fadd float %x, %a
  ret float %r
}
define float @difference(float noundef %x, float noundef %y, float noundef %z) {
  %a = fsub reassoc nsz float %y, %z
  %r = fadd reassoc nsz float %x, %a
  ret float %r
}
define float @half_flagged(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd float %x, %y
  %r = fadd reassoc nsz float %a, %z
  ret float %r
}
define float @strict_sum(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd float %x, %y
  %r = fadd float %a, %z
  ret float %r
}

; It distributes, cancels, and folds constants with a rounding.
; check: compare --src-fn two_products --tgt-fn factored => holds
; check: compare --src-fn cancels --tgt-fn identity => holds
; check: compare --src-fn scaled_twice --tgt-fn scaled_once => holds
; check: compare --src-fn scaled_twice --tgt-fn scaled_wrongly => counterexample
; check: compare --src-fn one_step --tgt-fn two_steps => holds
define float @two_products(float noundef %x, float noundef %y, float noundef %z) {
  %a = fmul fast float %x, %z
  %b = fmul fast float %y, %z
  %r = fsub fast float %a, %b
  ret float %r
}
define float @factored(float noundef %x, float noundef %y, float noundef %z) {
  %a = fsub fast float %x, %y
  %r = fmul fast float %a, %z
  ret float %r
}
define float @cancels(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd reassoc nsz float %x, %y
  %r = fsub reassoc nsz float %a, %y
  ret float %r
}
define float @identity(float noundef %x, float noundef %y, float noundef %z) {
  ret float %x
}
define double @scaled_twice(double noundef %x) {
  %a = fmul reassoc double %x, 0.1
  %r = fmul reassoc double %a, 3.0
  ret double %r
}
define double @scaled_once(double noundef %x) {
  %r = fmul reassoc double %x, 0x3FD3333333333334
  ret double %r
}
define double @scaled_wrongly(double noundef %x) {
  %r = fmul reassoc double %x, 0.3000001
  ret double %r
}
define double @one_step(double noundef %x) {
  %r = fadd reassoc nsz double %x, 3.0
  ret double %r
}
define double @two_steps(double noundef %x) {
  %a = fadd reassoc nsz double %x, 1.0
  %r = fadd reassoc nsz double %a, 2.0
  ret double %r
}

; A strict instruction cannot be replaced by a flagged one that computes the same.
; check: compare --src-fn both --tgt-fn merged_loosely => no-pass
; check: compare --src-fn both --tgt-fn merged => refines
define float @both(float noundef %x, float noundef %y, ptr %p) {
  %a = fadd reassoc float %x, %y
  store float %a, ptr %p
  %b = fadd float %x, %y
  ret float %b
}
define float @merged_loosely(float noundef %x, float noundef %y, ptr %p) {
  %a = fadd reassoc float %x, %y
  store float %a, ptr %p
  ret float %a
}
define float @merged(float noundef %x, float noundef %y, ptr %p) {
  %a = fadd float %x, %y
  store float %a, ptr %p
  ret float %a
}

; What a regrouped sum decides may change, and nothing else.
; check: compare --src-fn decides --tgt-fn decides_regrouped => holds
; check: compare --src-fn decides --tgt-fn decides_at_ties => counterexample
; check: compare --src-fn decides --tgt-fn decides_otherwise => counterexample
define i32 @decides(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd reassoc nsz float %x, %y
  %r = fadd reassoc nsz float %a, %z
  %c = fcmp olt float %r, 2.0
  br i1 %c, label %low, label %high
low:
  ret i32 1
high:
  ret i32 2
}
define i32 @decides_regrouped(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd reassoc nsz float %y, %z
  %r = fadd reassoc nsz float %a, %x
  %c = fcmp olt float %r, 2.0
  br i1 %c, label %low, label %high
low:
  ret i32 1
high:
  ret i32 2
}
define i32 @decides_at_ties(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd reassoc nsz float %y, %z
  %r = fadd reassoc nsz float %a, %x
  %c = fcmp ole float %r, 2.0
  br i1 %c, label %low, label %high
low:
  ret i32 1
high:
  ret i32 2
}
define i32 @decides_otherwise(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd reassoc nsz float %y, %z
  %r = fadd reassoc nsz float %a, %x
  %c = fcmp olt float %r, 2.0
  br i1 %c, label %low, label %high
low:
  ret i32 1
high:
  ret i32 3
}

; A reduction has no order under `reassoc`.
; check: compare --src-fn reduced --tgt-fn by_halves => holds
; check: compare --src-fn reduced_in_order --tgt-fn by_halves => counterexample
define float @reduced(float noundef %x, <4 x float> noundef %v) {
  %r = call reassoc float @llvm.vector.reduce.fadd(float %x, <4 x float> %v)
  ret float %r
}
define float @reduced_in_order(float noundef %x, <4 x float> noundef %v) {
  %r = call float @llvm.vector.reduce.fadd(float %x, <4 x float> %v)
  ret float %r
}
define float @by_halves(float noundef %x, <4 x float> noundef %v) {
  %low = shufflevector <4 x float> %v, <4 x float> poison, <2 x i32> <i32 0, i32 1>
  %high = shufflevector <4 x float> %v, <4 x float> poison, <2 x i32> <i32 2, i32 3>
  %s = fadd reassoc <2 x float> %low, %high
  %r = call reassoc float @llvm.vector.reduce.fadd(float %x, <2 x float> %s)
  ret float %r
}

; `contract` fuses, and does not regroup.
; check: compare --src-fn contracts --tgt-fn fused => holds
; check: compare --src-fn sum_contracts --tgt-fn fused => counterexample
; check: compare --src-fn contracted_sum --tgt-fn strictly_regrouped => counterexample
define float @contracts(float noundef %x, float noundef %y, float noundef %z) {
  %a = fmul contract float %x, %y
  %r = fadd contract float %a, %z
  ret float %r
}
define float @sum_contracts(float noundef %x, float noundef %y, float noundef %z) {
  %a = fmul float %x, %y
  %r = fadd contract float %a, %z
  ret float %r
}
define float @contracted_sum(float noundef %x, float noundef %y, float noundef %z) {
  %a = fadd contract float %x, %y
  %r = fadd contract float %a, %z
  ret float %r
}
define float @fused(float noundef %x, float noundef %y, float noundef %z) {
  %r = call float @llvm.fma(float %x, float %y, float %z)
  ret float %r
}

; `arcp` takes reciprocals.
; check: compare --src-fn quotient --tgt-fn by_reciprocal => holds
; check: compare --src-fn third --tgt-fn by_constant => holds
; check: compare --src-fn third --tgt-fn by_wrong_constant => counterexample
; check: compare --src-fn nested --tgt-fn turned => holds
; check: compare --src-fn by_itself --tgt-fn one => counterexample
define double @quotient(double noundef %x, double noundef %y) {
  %r = fdiv arcp double %x, %y
  ret double %r
}
define double @by_reciprocal(double noundef %x, double noundef %y) {
  %i = fdiv arcp double 1.0, %y
  %r = fmul arcp double %x, %i
  ret double %r
}
define double @third(double noundef %x) {
  %r = fdiv arcp double %x, 3.0
  ret double %r
}
define double @by_constant(double noundef %x) {
  %r = fmul arcp double %x, 0x3FD5555555555555
  ret double %r
}
define double @by_wrong_constant(double noundef %x) {
  %r = fmul arcp double %x, 0.333333
  ret double %r
}
define float @nested(float noundef %x, float noundef %y, float noundef %z) {
  %a = fdiv arcp float %y, %z
  %r = fdiv arcp float %x, %a
  ret float %r
}
define float @turned(float noundef %x, float noundef %y, float noundef %z) {
  %a = fdiv arcp float %z, %y
  %r = fmul arcp float %x, %a
  ret float %r
}
define double @by_itself(double noundef %x) {
  %r = fdiv arcp double %x, %x
  ret double %r
}
define double @one(double noundef %x) {
  ret double 1.0
}

; `afn` is about functions, and sets no bound. A call that stays gives what it gave.
; check: compare --src-fn approximate_sum --tgt-fn approximate_difference => counterexample
; check: compare --src-fn cube --tgt-fn multiplied => holds
; check: compare --src-fn sine --tgt-fn angle => inconclusive
; check: compare --src-fn twice_sine --tgt-fn thrice_sine => counterexample
define double @approximate_sum(double noundef %x, double noundef %y) {
  %r = fadd afn double %x, %y
  ret double %r
}
define double @approximate_difference(double noundef %x, double noundef %y) {
  %r = fsub afn double %x, %y
  ret double %r
}
define double @cube(double noundef %x) {
  %r = call afn double @pow(double %x, double 3.0) memory(none)
  ret double %r
}
define double @multiplied(double noundef %x) {
  %a = fmul double %x, %x
  %r = fmul double %a, %x
  ret double %r
}
define double @sine(double noundef %x) {
  %r = call afn double @llvm.sin(double %x)
  ret double %r
}
define double @angle(double noundef %x) {
  ret double %x
}
define double @twice_sine(double noundef %x) {
  %s = call fast double @llvm.sin(double %x)
  %r = fmul fast double %s, 2.0
  ret double %r
}
define double @thrice_sine(double noundef %x) {
  %s = call fast double @llvm.sin(double %x)
  %r = fmul fast double %s, 3.0
  ret double %r
}
declare double @pow(double, double)

; `reassoc` knows the identities of functions.
; check: compare --src-fn exponentials --tgt-fn one_exponential => holds
; check: compare --src-fn exponentials --tgt-fn wrong_exponential => counterexample
define double @exponentials(double noundef %x, double noundef %y) {
  %a = call reassoc double @llvm.exp(double %x)
  %b = call reassoc double @llvm.exp(double %y)
  %r = fmul reassoc double %a, %b
  ret double %r
}
define double @one_exponential(double noundef %x, double noundef %y) {
  %s = fadd reassoc double %x, %y
  %r = call reassoc double @llvm.exp(double %s)
  ret double %r
}
define double @wrong_exponential(double noundef %x, double noundef %y) {
  %s = fmul reassoc double %x, %y
  %r = call reassoc double @llvm.exp(double %s)
  ret double %r
}

; The last bits of a function are open where it is folded, and only those.
; check: compare --src-fn sine_of_one --tgt-fn folded_nearly => holds
; check: compare --src-fn sine_of_one --tgt-fn folded_wrongly => counterexample
; check: compare --src-fn third_of_sine --tgt-fn sine_times_third => counterexample
; check: compare --src-fn cosine --tgt-fn folded_and_left => holds
; check: compare --src-fn cosine --tgt-fn folded_wrongly_and_left => counterexample
declare double @cos(double)
define double @cosine() {
  %r = call double @cos(double 1000.0)
  ret double %r
}
define double @folded_and_left() {
  %unused = call double @cos(double 1000.0)
  ret double 0x3FE1FF026793F1BB
}
define double @folded_wrongly_and_left() {
  %unused = call double @cos(double 1000.0)
  ret double 0x3FE1FF026793F2BB
}
define double @sine_of_one() {
  %r = call double @llvm.sin(double 1.0)
  ret double %r
}
define double @folded_nearly() {
  ret double 0x3FEAED548F090CEF
}
define double @folded_wrongly() {
  ret double 0x3FEAED548F090DEE
}
define double @third_of_sine(double noundef %x) {
  %s = call double @llvm.sin(double %x)
  %r = fdiv double %s, 3.0
  ret double %r
}
define double @sine_times_third(double noundef %x) {
  %s = call double @llvm.sin(double %x)
  %r = fmul double %s, 0x3FD5555555555555
  ret double %r
}

; `!fpmath` states a bound, which may not grow.
; check: compare --src-fn rough_third --tgt-fn by_strict_constant => holds
; check: compare --src-fn rough_third --tgt-fn by_wrong_constant => counterexample
; check: compare --src-fn rough_third --tgt-fn rougher_third => no-pass
; check: compare --src-fn rougher_third --tgt-fn rough_third => refines
define double @rough_third(double noundef %x) {
  %r = fdiv double %x, 3.0, !fpmath !{float 2.5}
  ret double %r
}
define double @rougher_third(double noundef %x) {
  %r = fdiv double %x, 3.0, !fpmath !{float 100.0}
  ret double %r
}
define double @by_strict_constant(double noundef %x) {
  %r = fmul double %x, 0x3FD5555555555555
  ret double %r
}

; A function attribute is its flag on each operation.
; check: compare --src-fn minus_itself --tgt-fn zero => refines
; check: compare --src-fn minus_itself --tgt-fn two => counterexample
define double @minus_itself(double noundef %x) "no-nans-fp-math"="true" {
  %r = fsub double %x, %x
  ret double %r
}
define double @zero(double noundef %x) "no-nans-fp-math"="true" {
  ret double 0.0
}
define double @two(double noundef %x) "no-nans-fp-math"="true" {
  ret double 2.0
}
