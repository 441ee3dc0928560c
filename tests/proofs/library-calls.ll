; One library function may stand for another, and a call shows that its pointers lead somewhere.
; check: compare --src-fn moves_to_new --tgt-fn copies_to_new => refines
; check: compare --src-fn moves --tgt-fn copies --max-inputs 1 => no-proof
; check: compare --src-fn equal_by_order --tgt-fn equal => refines
; check: compare --src-fn less_by_order --tgt-fn less --max-inputs 1 => no-proof
; check: compare --src-fn measures --tgt-fn measures_nonnull => refines
; check: compare --src-fn seeks --tgt-fn seeks_nonnull --max-inputs 1 => no-proof
target triple = "x86_64-unknown-linux-gnu"

declare i1 @more()
declare noalias ptr @make()
declare void @show(i1)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr captures(none), ptr captures(none), i64) nounwind memory(argmem: read)
declare i64 @strlen(ptr)
declare ptr @memchr(ptr, i32, i64)

define void @moves_to_new(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %new = call noalias ptr @make()
  call void @llvm.memmove.p0.p0.i64(ptr %new, ptr %q, i64 %n, i1 false)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @copies_to_new(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %new = call noalias ptr @make()
  call void @llvm.memcpy.p0.p0.i64(ptr %new, ptr %q, i64 %n, i1 false)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @moves(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  call void @llvm.memmove.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @copies(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 %n, i1 false)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @equal_by_order(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 %n)
  %test = icmp eq i32 %order, 0
  call void @show(i1 %test)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @equal(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %order = call i32 @bcmp(ptr %p, ptr %q, i64 %n)
  %test = icmp eq i32 %order, 0
  call void @show(i1 %test)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @less_by_order(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %order = call i32 @memcmp(ptr %p, ptr %q, i64 %n)
  %test = icmp slt i32 %order, 0
  call void @show(i1 %test)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @less(ptr %p, ptr %q, i64 %n) {
entry:
  br label %loop
loop:
  %order = call i32 @bcmp(ptr %p, ptr %q, i64 %n)
  %test = icmp slt i32 %order, 0
  call void @show(i1 %test)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @measures(ptr %p) {
entry:
  br label %loop
loop:
  %result = call i64 @strlen(ptr %p)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @measures_nonnull(ptr %p) {
entry:
  br label %loop
loop:
  %result = call i64 @strlen(ptr noundef nonnull dereferenceable(1) %p)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @seeks(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %result = call ptr @memchr(ptr %p, i32 0, i64 %n)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @seeks_nonnull(ptr %p, i64 %n) {
entry:
  br label %loop
loop:
  %result = call ptr @memchr(ptr noundef nonnull %p, i32 0, i64 %n)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
