; A flag on a call of the math library leaves `errno` alone where the call does not fail.
; check: compare --function src_finite => refines
; check: compare --function src_infallible => refines
; check: compare --function src_rewritable --max-inputs 300 => tested
; Where it does fail, LLVM may drop the report and LangRef does not say so. No other value gets there.
; check: compare --function src_failing => tested
; check: compare --function src_failing --reverse => tested
; check: compare --function src_reading => counterexample
; check: compare --function src_approximate => tested
; A call that breaks its flags may become one that fails, or one that is given poison.
; check: compare --function src_root --max-inputs 300 => tested
; check: compare --function src_half --max-inputs 300 => tested
; An argument that breaks a flag spoils the result, and not what the function stores.
; check: compare --function src_stored => counterexample
; check: compare --function src_spoiled => counterexample
declare ptr @__errno_location() memory(none)
declare double @modf(double, ptr)
declare double @atan(double)
declare double @pow(double, double)
declare double @exp2(double)
declare double @sqrt(double)
declare double @fabs(double)

define double @src_finite() {
  %r = call double @sqrt(double 4.0)
  ret double %r
}

define double @tgt_finite() {
  %r = call nnan ninf double @sqrt(double 4.0)
  ret double %r
}

define void @src_infallible(double %x) {
  ret void
}

define void @tgt_infallible(double %x) {
  %unused = call nnan double @fabs(double %x)
  ret void
}

define void @src_rewritable() {
  %unused = call double @sqrt(double 4.0)
  ret void
}

define void @tgt_rewritable() {
  %unused = call afn double @sqrt(double 4.0)
  ret void
}

define void @src_failing() {
  %unused = call double @sqrt(double -1.0)
  ret void
}

define void @tgt_failing() {
  %unused = call nnan double @sqrt(double -1.0)
  ret void
}

define i32 @src_reading() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  %unused = call nnan double @sqrt(double -1.0)
  %code = load i32, ptr %errno
  ret i32 %code
}

define i32 @tgt_reading() {
  ret i32 777
}

define i32 @src_approximate() {
  %errno = call ptr @__errno_location()
  store i32 0, ptr %errno
  %unused = call afn double @sqrt(double 4.0)
  %code = load i32, ptr %errno
  ret i32 %code
}

define i32 @tgt_approximate() {
  ret i32 777
}

define double @src_stored() {
  %whole = alloca double
  %unused = call ninf double @modf(double 0x7FF0000000000000, ptr %whole)
  %r = load double, ptr %whole
  ret double %r
}

define double @tgt_stored() {
  ret double 7.0
}

define double @src_spoiled(double noundef %x) {
  %r = call double @atan(double %x)
  ret double %r
}

define double @tgt_spoiled(double noundef %x) {
  %r = call ninf double @atan(double %x)
  ret double %r
}

define void @src_root(double noundef %x) {
  %unused = call ninf double @pow(double %x, double 0.5)
  ret void
}

define void @tgt_root(double noundef %x) {
  %unused = call ninf double @sqrt(double %x)
  ret void
}

define void @src_half(double noundef %x) {
  %unused = call nnan double @pow(double 0.5, double %x)
  ret void
}

define void @tgt_half(double noundef %x) {
  %negated = fneg nnan double %x
  %unused = call nnan double @exp2(double %negated)
  ret void
}
