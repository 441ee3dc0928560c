; why: a value of a byte type keeps poison and provenance as memory does, and denormal_fpenv sets the denormal mode.

@byte = global i8 5

; check: outcomes --function keeps_poison_apart --arg 0 => i8 1
; check: outcomes --function keeps_poison_apart --arg 1 => i8 poison
define i8 @keeps_poison_apart(i64 %offset) {
  %slot = alloca i16
  store <2 x i8> <i8 1, i8 poison>, ptr %slot
  %raw = load b16, ptr %slot
  store b16 %raw, ptr %slot
  %at = getelementptr i8, ptr %slot, i64 %offset
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function to_integer --arg 2 => i16 513
; check: outcomes --function to_integer --arg poison => i16 poison
define i16 @to_integer(i8 %high) {
  %lanes = insertelement <2 x i8> <i8 1, i8 0>, i8 %high, i32 1
  %raw = bitcast <2 x i8> %lanes to b16
  %r = bitcast b16 %raw to i16
  ret i16 %r
}

; check: outcomes --function keeps_provenance --arg 0 => i8 5
; check: outcomes --function keeps_provenance --arg 1 => ub(out-of-bounds)
define i8 @keeps_provenance(i64 %offset) {
  %slot = alloca ptr
  store ptr @byte, ptr %slot
  %raw = load b64, ptr %slot, align 1
  %pointer = bitcast b64 %raw to ptr
  %at = getelementptr i8, ptr %pointer, i64 %offset
  %r = load i8, ptr %at
  ret i8 %r
}

; check: outcomes --function elements --arg 0 --arg 0 => i16 772
; check: outcomes --function elements --arg 1 --arg 0 => i16 1286
; check: outcomes --function elements --arg 1 --arg 1 => i16 1800
; check: outcomes --function elements --arg 1 --arg 2 => i16 poison
; check: outcomes --function elements --arg 2 --arg 0 => i16 poison
define i16 @elements(i32 %inserted, i32 %extracted) {
  %all = insertelement <2 x b16> <b16 258, b16 772>, b16 1286, i32 %inserted
  %swapped = shufflevector <2 x b16> %all, <2 x b16> poison, <2 x i32> <i32 1, i32 0>
  %chosen = select <2 x i1> <i1 true, i1 false>, <2 x b16> %swapped, <2 x b16> splat (b16 1800)
  %raw = extractelement <2 x b16> %chosen, i32 %extracted
  %r = bitcast b16 %raw to i16
  ret i16 %r
}

; check: outcomes --function poison_bit --arg true => i8 0
; check: outcomes --function poison_bit --arg poison => incomplete
define i8 @poison_bit(i1 %bit) {
  %bits = insertelement <8 x i1> zeroinitializer, i1 %bit, i32 0
  %raw = bitcast <8 x i1> %bits to b8
  ret i8 0
}

; check: outcomes --function flushes --arg -2147483647 => i32 -2147483648
; check: outcomes --function flushes --arg 8388608 => i32 8388608
define i32 @flushes(i32 %bits) denormal_fpenv(float: ieee|preservesign) {
  %number = bitcast i32 %bits to float
  %product = fmul float %number, 1.0
  %r = bitcast float %product to i32
  ret i32 %r
}

; check: outcomes --function other_types_keep_denormals => i64 1
define i64 @other_types_keep_denormals() denormal_fpenv(float: ieee|preservesign) {
  %product = fmul double f0x0000000000000001, 1.0
  %r = bitcast double %product to i64
  ret i64 %r
}
