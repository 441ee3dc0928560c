; The intrinsic may pick a lane, and none of BEFORE's is the least integer.
; check: compare --max-inputs 300 => inconclusive
declare i8 @llvm.aarch64.pick(<3 x i8>)

define i8 @src(<3 x i8> noundef %lanes) {
  %negated = sdiv <3 x i8> %lanes, splat (i8 -1)
  %picked = call i8 @llvm.aarch64.pick(<3 x i8> %negated)
  ret i8 %picked
}

define i8 @tgt(<3 x i8> noundef %lanes) {
  %lane = call i8 @llvm.aarch64.pick(<3 x i8> %lanes)
  %picked = sdiv i8 %lane, -1
  ret i8 %picked
}
