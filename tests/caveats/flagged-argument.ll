; The result is never a NaN, but the argument may be.
; check: compare --max-inputs 300 => no-proof
; check: compare --reverse => refines
define float @sign(float %x) {
  %r = call float @llvm.copysign.f32(float 1.0, float %x)
  ret float %r
}

define float @src(float noundef %x) {
  %r = call float @sign(float %x)
  ret float %r
}

define float @tgt(float noundef %x) {
  %r = call nnan float @sign(float %x)
  ret float %r
}
