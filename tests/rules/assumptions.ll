; why: llvm.assume is UB unless its condition and each of its bundles hold.

@word = global i32 0, align 4
@other = global i32 0

; check: outcomes --function condition --arg true => i8 0
; check: outcomes --function condition --arg false => ub(false-assumption)
; check: outcomes --function condition --arg poison => ub(false-assumption)
; check: outcomes --function condition --arg undef => ub(false-assumption)
define i8 @condition(i1 %holds) {
  call void @llvm.assume(i1 %holds)
  ret i8 0
}

; check: outcomes --function nonnull --arg false => i8 0
; check: outcomes --function nonnull --arg true => ub(false-assumption)
define i8 @nonnull(i1 %null) {
  %pointer = select i1 %null, ptr null, ptr @word
  call void @llvm.assume(i1 true) [ "nonnull"(ptr %pointer), "cold"(), "ignore"(ptr poison) ]
  ret i8 0
}

; check: outcomes --function align --arg 4 --arg 1 => i8 0
; check: outcomes --function align --arg 4 --arg 0 => ub(false-assumption)
; check: outcomes --function align --arg 3 --arg 1 => ub(false-assumption)
define i8 @align(i64 %align, i64 %offset) {
  call void @llvm.assume(i1 true) [ "align"(ptr getelementptr (i8, ptr @word, i64 1), i64 %align, i64 %offset) ]
  ret i8 0
}

; check: outcomes --function dereferenceable --arg 4 => i8 0
; check: outcomes --function dereferenceable --arg 5 => ub(dereferenceable)
define i8 @dereferenceable(i64 %size) {
  call void @llvm.assume(i1 true) [ "dereferenceable"(ptr @word, i64 %size) ]
  ret i8 0
}

; check: outcomes --function noundef --arg 1 => i8 0
; check: outcomes --function noundef --arg undef => ub(false-assumption)
define i8 @noundef(i8 %value) {
  call void @llvm.assume(i1 true) [ "noundef"(i8 %value) ]
  ret i8 0
}

; check: outcomes --function separate --arg true => i8 0
; check: outcomes --function separate --arg false => ub(false-assumption)
define i8 @separate(i1 %apart) {
  %second = select i1 %apart, ptr @other, ptr getelementptr (i8, ptr @word, i64 2)
  call void @llvm.assume(i1 true) [ "separate_storage"(ptr @word, ptr %second) ]
  ret i8 0
}

; check: outcomes --function size --arg true => i32 0
; check: outcomes --function size --arg false => i32 -1
define i32 @size(i1 %null) {
  %pointer = select i1 %null, ptr null, ptr inttoptr (i64 8 to ptr)
  %r = call i32 @llvm.objectsize.i32.p0(ptr %pointer, i1 false, i1 false, i1 false)
  ret i32 %r
}

; check: outcomes --function manifest => i1 true
define i1 @manifest() {
  %r = call i1 @llvm.is.constant.v2i8(<2 x i8> <i8 1, i8 2>)
  ret i1 %r
}

; check: outcomes --function linked => i1 false
define i1 @linked() {
  %r = call i1 @llvm.is.constant.p0(ptr @word)
  ret i1 %r
}

; check: outcomes --function expect --arg 3 => i8 3
define i8 @expect(i8 %value) {
  %r = call i8 @llvm.expect.i8(i8 %value, i8 0)
  ret i8 %r
}

; check: outcomes --function vscale --vscale 2 => i8 2
; check: outcomes --function vscale --vscale 1 => incomplete
; check: outcomes --function vscale --vscale 8 => incomplete
define i8 @vscale() vscale_range(2, 4) {
  %r = call i8 @llvm.vector.reduce.add.nxv1i8(<vscale x 1 x i8> splat (i8 1))
  ret i8 %r
}
