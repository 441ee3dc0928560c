; why: a flag that lets a value change does not let it become poison.

; check: compare --src-fn reassociates --tgt-fn promises => counterexample
; check: compare --src-fn reassociates --tgt-fn reassociated => no-alarm
define float @reassociates(float noundef %x) {
  %a = fadd reassoc nsz float %x, 1.0
  %b = fadd reassoc nsz float %a, 2.0
  ret float %b
}
define float @promises(float noundef %x) {
  %b = fadd reassoc nsz nnan float %x, 3.0
  ret float %b
}
define float @reassociated(float noundef %x) {
  %b = fadd reassoc nsz float %x, 3.0
  ret float %b
}

; LLVM takes the result of `fabs` to be positive even under `nsz`. The sign of a zero operand is open to everyone.
; check: compare --src-fn magnitude --tgt-fn loose_magnitude => no-alarm
; check: compare --src-fn negation --tgt-fn loose_negation => counterexample
; check: compare --src-fn loose_magnitude --tgt-fn magnitude => refines
; check: compare --function src_zero_for_all --no-prove --max-inputs 400 => no-alarm
; check: compare --function src_equal_arms => counterexample
; check: compare --function src_shifted_out => counterexample
define half @magnitude(half %x) {
  %r = call half @llvm.fabs.f16(half %x)
  ret half %r
}
define half @loose_magnitude(half %x) {
  %r = call nsz half @llvm.fabs.f16(half %x)
  ret half %r
}
define half @negation(half %x) {
  %r = fmul half %x, -1.0
  ret half %r
}
define half @loose_negation(half %x) {
  %r = fmul nsz half %x, -1.0
  ret half %r
}

; The remainder is zero for each member of an undef %n, and only one of those is zero itself.
define float @src_zero_for_all(i2 %n) {
  %x = sitofp i2 %n to float
  %r = frem ninf nsz float %x, 0x3810000000000000
  ret float %r
}

define float @tgt_zero_for_all(i2 %n) {
  %x = sitofp i2 %n to float
  %r = frem nnan ninf nsz float %x, 0x3810000000000000
  ret float %r
}

; Where %x is zero, undef has no part in the operand, so its sign is chosen once. AFTER lets each use pick again.
define half @src_equal_arms(half noundef %x, i1 %c) {
  %either = select i1 %c, half %x, half 0.0
  %r = fneg nsz half %either
  ret half %r
}

define half @tgt_equal_arms(half noundef %x, i1 %c) {
  %negated = fneg nsz half %x
  %r = select i1 %c, half %negated, half -0.0
  ret half %r
}

; Likewise where the one undef bit is shifted out.
define half @src_shifted_out(i16 noundef %m) {
  %bit = and i16 undef, 1
  %is_magic = icmp eq i16 %m, 12345
  %shift = zext i1 %is_magic to i16
  %bits = lshr i16 %bit, %shift
  %x = bitcast i16 %bits to half
  %r = fneg nsz half %x
  ret half %r
}

define half @tgt_shifted_out(i16 noundef %m) {
  %r = select i1 undef, half 0.0, half -0.0
  ret half %r
}
