; The result is never a NaN or a zero, but the argument may be.
; check: compare --function src_nan --max-inputs 300 => inconclusive
; check: compare --function src_nan --reverse => refines
; check: compare --function src_zero --max-inputs 300 => inconclusive
; check: compare --function src_second --max-inputs 300 => inconclusive
; check: compare --function src_kept --max-inputs 300 => tested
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

; A flag on one call excuses none on another.
define float @src_second(float noundef %x) {
  %unused = call nnan float @sign(float 0x7FF8000000000000)
  %r = call float @sign(float %x)
  ret float %r
}

define float @tgt_second(float noundef %x) {
  %unused = call nnan float @sign(float 0x7FF8000000000000)
  %r = call nnan float @sign(float %x)
  ret float %r
}

define float @src_kept(float noundef %x) {
  %r = call nnan float @sign(float %x)
  %twice = fmul float %r, 2.0
  ret float %twice
}

define float @tgt_kept(float noundef %x) {
  %r = call nnan float @sign(float %x)
  %twice = fadd float %r, %r
  ret float %twice
}
