; Copying a fresh slot makes the bytes undef. Without the copy they may stay poison.
; RUN: opt -S -passes=memcpyopt %s
define void @f(ptr %to) {
  %slot = alloca [16 x i8]
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %slot, i64 16, i1 false)
  ret void
}

; $ mayhap compare --lit examples/miscompilations/llvm-22/copy-of-undef.ll --opt opt-22
; @f: counterexample: mismatch in memory
; ...
