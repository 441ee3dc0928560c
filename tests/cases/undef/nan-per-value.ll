; Each value of an undef operand has its own NaN, so BEFORE's set holds NaNs of both signs.
; check: compare --src-fn src --tgt-fn tgt => refines
; A defined operand has one NaN for all uses.
; check: compare --src-fn once --tgt-fn twice => counterexample
define half @src(half %x) {
  %r = call half @llvm.minimum.f16(half undef, half %x)
  ret half %r
}

define half @tgt(half %x) {
  ret half %x
}

define i16 @once(half noundef %x) {
  %sum = fadd half %x, 1.0
  %bits = bitcast half %sum to i16
  %r = xor i16 %bits, %bits
  ret i16 %r
}

define i16 @twice(half noundef %x) {
  %a = fadd half %x, 1.0
  %b = fadd half %x, 1.0
  %first = bitcast half %a to i16
  %second = bitcast half %b to i16
  %r = xor i16 %first, %second
  ret i16 %r
}
