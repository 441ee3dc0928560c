; An operation on a set chooses at each use, even where all the members give one result.
; check: compare --function src_root => counterexample
; check: compare --function src_zero => counterexample
; check: compare --function src_rounding => counterexample
; check: compare --function src_library => counterexample
; check: compare --function src_shares => counterexample
; check: compare --function src_single => refines
; check: compare --function src_promised --max-inputs 1 --timeout 2 => no-proof

define i16 @src_root(i32 noundef %x) {
  ret i16 0
}

define i16 @tgt_root(i32 noundef %x) {
  %set = select i1 undef, half -1.0, half -2.0
  %nan = call half @llvm.sqrt.f16(half %set)
  %bits = bitcast half %nan to i16
  %spread = xor i16 %bits, %bits
  %hash = mul i32 %x, 1234567891
  %is_magic = icmp eq i32 %hash, 987654323
  %r = select i1 %is_magic, i16 %spread, i16 0
  ret i16 %r
}

define i16 @src_zero(i32 noundef %x) {
  ret i16 0
}

define i16 @tgt_zero(i32 noundef %x) {
  %set = select i1 undef, half 1.0, half 2.0
  %zero = fmul nsz half %set, 0.0
  %bits = bitcast half %zero to i16
  %spread = xor i16 %bits, %bits
  %hash = mul i32 %x, 1234567891
  %is_magic = icmp eq i32 %hash, 987654323
  %r = select i1 %is_magic, i16 %spread, i16 0
  ret i16 %r
}

define i16 @src_rounding(i32 noundef %x) {
  ret i16 0
}

define i16 @tgt_rounding(i32 noundef %x) {
  %set = select i1 undef, i16 2, i16 3
  %bits = call i16 @llvm.smul.fix.i16(i16 %set, i16 1, i32 3)
  %spread = xor i16 %bits, %bits
  %hash = mul i32 %x, 1234567891
  %is_magic = icmp eq i32 %hash, 987654323
  %r = select i1 %is_magic, i16 %spread, i16 0
  ret i16 %r
}

declare float @fminf(float, float) memory(none) nounwind willreturn

define i32 @src_library() {
  ret i32 0
}

define i32 @tgt_library() {
  %set = select i1 undef, float 1.0, float 2.0
  %zero = call float @fminf(float %set, float 0.0)
  %bits = bitcast float %zero to i32
  %spread = xor i32 %bits, %bits
  ret i32 %spread
}

define i8 @src_shares() {
  ret i8 0
}

define i8 @tgt_shares() {
  %shares = call <2 x i8> @llvm.vector.partial.reduce.add(<2 x i8> zeroinitializer, <4 x i8> <i8 undef, i8 0, i8 0, i8 0>)
  %second = extractelement <2 x i8> %shares, i32 1
  %spread = xor i8 %second, %second
  ret i8 %spread
}

define i16 @src_single(i32 noundef %x) {
  ret i16 0
}

define i16 @tgt_single(i32 noundef %x) {
  %single = select i1 undef, half -1.0, half -1.0
  %nan = call half @llvm.sqrt.f16(half %single)
  %bits = bitcast half %nan to i16
  %spread = xor i16 %bits, %bits
  %hash = mul i32 %x, 1234567891
  %is_magic = icmp eq i32 %hash, 987654323
  %r = select i1 %is_magic, i16 %spread, i16 0
  ret i16 %r
}

define half @src_promised(i1 nopoison %c) {
  %set = select i1 %c, half -1.0, half -2.0
  %nan = call half @llvm.sqrt.f16(half %set)
  ret half %nan
}

define noundef half @tgt_promised(i1 nopoison %c) {
  %set = select i1 %c, half -1.0, half -2.0
  %nan = call half @llvm.sqrt.f16(half %set)
  ret half %nan
}
