; A flag on a call of the math library leaves `errno` alone where the call does not fail.
; check: compare --function src_finite => refines
; check: compare --function src_infallible => refines
; check: compare --function src_rewritable --max-inputs 300 => no-alarm
; check: compare --function src_failing => counterexample
; check: compare --function src_failing --reverse => refines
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
