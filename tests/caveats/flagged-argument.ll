; The result is never a NaN or a zero, but the argument may be.
; check: compare --function src_nan --max-inputs 300 => inconclusive
; check: compare --function src_nan --reverse => refines
; check: compare --function src_zero --max-inputs 300 => inconclusive
define float @sign(float %x) {
  %r = call float @llvm.copysign.f32(float 1.0, float %x)
  ret float %r
}

define float @src_nan(float noundef %x) {
  %r = call float @sign(float %x)
  ret float %r
}

define float @tgt_nan(float noundef %x) {
  %r = call nnan float @sign(float %x)
  ret float %r
}

define float @src_zero() {
  %r = call float @sign(float 0.0)
  ret float %r
}

define float @tgt_zero() {
  %r = call nsz float @sign(float 0.0)
  ret float %r
}
