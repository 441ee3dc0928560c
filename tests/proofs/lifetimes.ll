; Objects that are alive together have other addresses, and a marker changes no other object.
; check: compare --src-fn together --tgt-fn inverted => refines
; check: compare --src-fn together --tgt-fn in_turn --max-inputs 1 => no-proof
; check: compare --src-fn loads_early --tgt-fn loads_late --max-inputs 1 => no-proof
target triple = "x86_64-unknown-linux-gnu"

declare i1 @more()
declare void @use(ptr)
declare void @show(i32)
declare ptr @fetch()

define void @together() {
entry:
  %a = alloca i32
  %b = alloca i32
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @inverted() {
entry:
  %a = alloca i32
  %b = alloca i32
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  %more = call i1 @more()
  %done = xor i1 %more, true
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

define void @in_turn() {
entry:
  %a = alloca i32
  %b = alloca i32
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @loads_early() {
entry:
  %a = alloca i32
  %b = alloca i32
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  %p = call ptr @fetch()
  %v = load i32, ptr %p
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @show(i32 %v)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @loads_late() {
entry:
  %a = alloca i32
  %b = alloca i32
  br label %loop
loop:
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  %p = call ptr @fetch()
  call void @llvm.lifetime.end.p0(ptr %a)
  %v = load i32, ptr %p
  call void @show(i32 %v)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}
