; why: `errno` is the caller's memory, and the library writes it.

declare ptr @__errno_location() memory(none)
declare i64 @strtol(ptr, ptr, i32)
declare double @log(double)
declare double @exp(double)
declare double @pow(double, double)

@huge = constant [21 x i8] c"99999999999999999999\00"

; check: compare --src-fn overflows --tgt-fn stays_zero => counterexample
; check: compare --src-fn overflows --tgt-fn out_of_range => refines
define i32 @overflows() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  call i64 @strtol(ptr @huge, ptr null, i32 10)
  %r = load i32, ptr %errno
  ret i32 %r
}

; check: compare --src-fn negative_log --tgt-fn stays_zero => counterexample
define i32 @negative_log() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  call double @log(double -1.0)
  %r = load i32, ptr %errno
  ret i32 %r
}

; check: compare --src-fn pole --tgt-fn stays_zero => counterexample
; check: compare --src-fn pole --tgt-fn out_of_range => refines
define i32 @pole() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  call double @log(double 0.0)
  %r = load i32, ptr %errno
  ret i32 %r
}

; check: compare --src-fn too_large --tgt-fn stays_zero => counterexample
define i32 @too_large() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  call double @exp(double 1000.0)
  %r = load i32, ptr %errno
  ret i32 %r
}

; check: compare --src-fn too_small --tgt-fn stays_zero => tested
; check: compare --src-fn too_small --tgt-fn out_of_range => tested
define i32 @too_small() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  call double @exp(double -1000.0)
  %r = load i32, ptr %errno
  ret i32 %r
}

; check: compare --src-fn square --tgt-fn stays_zero => tested
; check: compare --src-fn square --tgt-fn out_of_range => tested
define i32 @square() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  call double @pow(double 1.0e300, double 2.0)
  %r = load i32, ptr %errno
  ret i32 %r
}

define i32 @stays_zero() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  ret i32 0
}

define i32 @out_of_range() {
  %errno = call ptr @__errno_location()
  store i32 34, ptr %errno
  ret i32 34
}

; A report breaks the promise of a function that writes no memory.
; check: compare --src-fn pure_domain --tgt-fn pure_one => refines
; check: compare --src-fn pure_pole --tgt-fn pure_one => refines
; check: compare --src-fn pure_overflow --tgt-fn pure_one => refines
; check: compare --src-fn pure_underflow --tgt-fn pure_one => inconclusive
; check: compare --src-fn pure_valid --tgt-fn pure_one => counterexample
; check: compare --src-fn pure_one --tgt-fn pure_pole_unused => counterexample
; check: compare --src-fn pure_pole_unused --tgt-fn pure_one => refines
define double @pure_domain() memory(none) {
  %r = call double @log(double -1.0)
  ret double %r
}

define double @pure_pole() memory(none) {
  %r = call double @log(double 0.0)
  ret double %r
}

define double @pure_overflow() memory(none) {
  %r = call double @exp(double 1000.0)
  ret double %r
}

define double @pure_underflow() memory(none) {
  %r = call double @exp(double -1000.0)
  ret double %r
}

define double @pure_valid() memory(none) {
  %r = call double @log(double 1.0)
  ret double %r
}

define double @pure_pole_unused() memory(none) {
  call double @log(double 0.0)
  ret double 1.0
}

; A flag that allows rewrites gives BEFORE no UB, and may be why AFTER fails.
; check: compare --src-fn pure_flagged --tgt-fn pure_one => counterexample
; check: compare --src-fn pure_one --tgt-fn pure_flagged_pole => tested
define double @pure_flagged() memory(none) {
  call reassoc double @log(double 1.0)
  ret double 2.0
}

define double @pure_flagged_pole() memory(none) {
  call reassoc double @log(double 0.0)
  ret double 1.0
}

define double @pure_one() memory(none) {
  ret double 1.0
}

; These report errors that their results do not show in the usual way.
; check: compare --src-fn exponent_of_zero --tgt-fn does_nothing => counterexample
; check: compare --src-fn step_to_infinity --tgt-fn does_nothing => counterexample
; check: compare --src-fn sincos_of_infinity --tgt-fn does_nothing => counterexample
; check: compare --src-fn harmless_calls --tgt-fn does_nothing => holds
declare i32 @ilogb(double)
declare double @nextafter(double, double)
declare void @sincos(double, ptr, ptr)

define void @exponent_of_zero() {
  call i32 @ilogb(double 0.0)
  ret void
}

define void @step_to_infinity() {
  call double @nextafter(double 0x7FEFFFFFFFFFFFFF, double 0x7FF0000000000000)
  ret void
}

define void @sincos_of_infinity() {
  %result = alloca double
  call void @sincos(double 0x7FF0000000000000, ptr %result, ptr %result)
  ret void
}

define void @harmless_calls() {
  %result = alloca double
  call i32 @ilogb(double 8.0)
  call double @nextafter(double 0x7FF0000000000000, double 0x7FF0000000000000)
  call void @sincos(double 1.0, ptr %result, ptr %result)
  ret void
}

define void @does_nothing() {
  ret void
}
