; under fpexcept.strict the division's exception must be raised even if its result is unused.
; check: compare --max-inputs 1 => no-proof

define void @src(double noundef %x) strictfp {
  %r = call double @llvm.experimental.constrained.fdiv.f64(double %x, double 0.0, metadata !"round.tonearest", metadata !"fpexcept.strict") strictfp
  ret void
}
define void @tgt(double noundef %x) strictfp {
  ret void
}
