; The declaration of a function that stands for another makes promises of its own.
; check: compare --src-fn by_order --tgt-fn by_equality --max-inputs 1 => no-proof
target triple = "x86_64-unknown-linux-gnu"

declare i1 @more()
declare void @show(i1)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64 noundef range(i64 0, 900))

define void @by_order(ptr %p, ptr %q, i64 %n) {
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

define void @by_equality(ptr %p, ptr %q, i64 %n) {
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
