; Inlining makes a scope of a `noalias` argument. The callee of each wrong pair has the name that the scope has.
; check: compare --src-fn calls --tgt-fn inlined => refines
; check: compare --src-fn calls --tgt-fn declared_once --max-inputs 1 => no-proof
; check: compare --src-fn calls_then_stores --tgt-fn outlasts_the_call --max-inputs 1 => no-proof
; check: compare --src-fn calls_plain --tgt-fn inlined_plain --max-inputs 1 => no-proof
; check: compare --src-fn calls_reloading --tgt-fn inlined_reloading --max-inputs 1 => no-proof
; check: compare --src-fn calls_passing --tgt-fn inlined_passing --max-inputs 1 => no-proof
; check: compare --src-fn calls_capturing --tgt-fn inlined_capturing --max-inputs 1 => no-proof
target triple = "x86_64-unknown-linux-gnu"

declare i1 @more()
declare void @use(ptr)
declare ptr @fetch()

define void @set(ptr noalias %to, ptr %other) {
  store i8 1, ptr %to
  store i8 2, ptr %other
  ret void
}

define void @calls(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @set(ptr %p, ptr %q)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @inlined(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  store i8 1, ptr %p, !alias.scope !3
  store i8 2, ptr %q, !noalias !3
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @declared_once(ptr %p, ptr %q) {
entry:
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  br label %loop
loop:
  store i8 1, ptr %p, !alias.scope !3
  store i8 2, ptr %q, !noalias !3
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @calls_then_stores(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @set(ptr %p, ptr %q)
  store i8 3, ptr %p
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @outlasts_the_call(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !3)
  store i8 1, ptr %p, !alias.scope !3
  store i8 2, ptr %q, !noalias !3
  store i8 3, ptr %p, !noalias !3
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @plain(ptr %to, ptr %other) {
  store i8 1, ptr %to
  store i8 2, ptr %other
  ret void
}

define void @calls_plain(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @plain(ptr %p, ptr %q)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @inlined_plain(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !5)
  store i8 1, ptr %p, !alias.scope !5
  store i8 2, ptr %q, !noalias !5
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @reloading(ptr noalias %to, ptr %other) {
  store i8 1, ptr %to
  store ptr %to, ptr %other
  %again = load ptr, ptr %other
  store i8 2, ptr %again
  ret void
}

define void @calls_reloading(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @reloading(ptr %p, ptr %q)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @inlined_reloading(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !7)
  store i8 1, ptr %p, !alias.scope !7
  store ptr %p, ptr %q
  store i8 2, ptr %p, !noalias !7
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @passing(ptr noalias %to, ptr %other) {
  store i8 1, ptr %to
  call void @use(ptr %to)
  ret void
}

define void @calls_passing(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @passing(ptr %p, ptr %q)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @inlined_passing(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !9)
  store i8 1, ptr %p, !alias.scope !9
  call void @use(ptr %p), !noalias !9
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @capturing(ptr noalias %to, ptr %other) {
  store i8 1, ptr %to
  call void @use(ptr %to)
  %back = call ptr @fetch()
  store i8 2, ptr %back
  ret void
}

define void @calls_capturing(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @capturing(ptr %p, ptr %q)
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

define void @inlined_capturing(ptr %p, ptr %q) {
entry:
  br label %loop
loop:
  call void @llvm.experimental.noalias.scope.decl(metadata !11)
  store i8 1, ptr %p, !alias.scope !11
  call void @use(ptr %p)
  %back = call ptr @fetch()
  store i8 2, ptr %back, !noalias !11
  %more = call i1 @more()
  br i1 %more, label %loop, label %exit
exit:
  ret void
}

!1 = distinct !{!1}
!2 = distinct !{!2, !1, !"set: %to"}
!3 = !{!2}
!4 = distinct !{!4, !1, !"plain: %to"}
!5 = !{!4}
!6 = distinct !{!6, !1, !"reloading: %to"}
!7 = !{!6}
!8 = distinct !{!8, !1, !"passing: %to"}
!9 = !{!8}
!10 = distinct !{!10, !1, !"capturing: %to"}
!11 = !{!10}
