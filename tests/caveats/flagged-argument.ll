; The result is never a NaN or a zero, but the argument may be.
; check: compare --function src_nan => counterexample
; check: compare --function src_nan --reverse => refines
; check: compare --function src_zero --max-inputs 300 => inconclusive
; check: compare --function src_second => counterexample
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

; Nor on another with the same argument.
; check: compare --function src_merged => counterexample
define float @src_merged(float noundef %x) {
  %unused = call nnan float @sign(float %x)
  %r = call float @sign(float %x)
  ret float %r
}

define float @tgt_merged(float noundef %x) {
  %r = call nnan float @sign(float %x)
  ret float %r
}

; check: compare --function src_twice => inconclusive
define float @src_twice() {
  %unused = call nsz float @sign(float 0.0)
  %r = call float @sign(float 0.0)
  ret float %r
}

define float @tgt_twice() {
  %unused = call nsz float @sign(float 0.0)
  %r = call nsz float @sign(float 0.0)
  ret float %r
}

; Poison may become a NaN.
; check: compare --function src_poison => no-alarm
define float @one(float %x) {
  ret float 1.0
}

define float @src_poison() {
  %r = call nnan float @one(float poison)
  ret float %r
}

define float @tgt_poison() {
  %r = call nnan float @one(float 0x7FF8000000000000)
  ret float %r
}
