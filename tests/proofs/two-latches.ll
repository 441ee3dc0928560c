; A promise to make progress counts on each latch that has it.
; check: compare --src-fn plain --tgt-fn first --max-inputs 1 --timeout 2 => no-proof
; check: compare --src-fn plain --tgt-fn both --max-inputs 1 --timeout 2 => no-proof
; check: compare --src-fn first --tgt-fn plain => refines
; check: compare --src-fn both --tgt-fn first => refines

define void @plain(i32 noundef %x) {
entry:
  %hash = mul i32 %x, 1234567891
  %is_magic = icmp eq i32 %hash, 987654323
  br label %head
head:
  br i1 %is_magic, label %head, label %latch
latch:
  br i1 false, label %head, label %exit
exit:
  ret void
}

define void @first(i32 noundef %x) {
entry:
  %hash = mul i32 %x, 1234567891
  %is_magic = icmp eq i32 %hash, 987654323
  br label %head
head:
  br i1 %is_magic, label %head, label %latch, !llvm.loop !0
latch:
  br i1 false, label %head, label %exit
exit:
  ret void
}

define void @both(i32 noundef %x) {
entry:
  %hash = mul i32 %x, 1234567891
  %is_magic = icmp eq i32 %hash, 987654323
  br label %head
head:
  br i1 %is_magic, label %head, label %latch, !llvm.loop !0
latch:
  br i1 false, label %head, label %exit, !llvm.loop !0
exit:
  ret void
}

!0 = distinct !{!0, !1}
!1 = !{!"llvm.loop.mustprogress"}
