; Several stores of one side may stand for one of the other.
; check: compare --src-fn stores --tgt-fn fills => refines
; check: compare --src-fn stores --tgt-fn fills_less => counterexample
; check: compare --src-fn stores --tgt-fn fills_otherwise => counterexample
declare i1 @use(i32)

define void @stores(ptr %p, ptr %q) {
  %second = getelementptr inbounds i8, ptr %p, i64 8
  store i64 0, ptr %p, !tbaa !3
  store i64 0, ptr %second, !tbaa !3
  %next = load ptr, ptr %q, !tbaa !0
  %byte = load i32, ptr %next
  br label %round
round:
  %again = call i1 @use(i32 %byte)
  br i1 %again, label %round, label %done
done:
  ret void
}

define void @fills(ptr %p, ptr %q) {
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 16, i1 false)
  %next = load ptr, ptr %q, !tbaa !0
  %byte = load i32, ptr %next
  br label %round
round:
  %again = call i1 @use(i32 %byte)
  br i1 %again, label %round, label %done
done:
  ret void
}

define void @fills_less(ptr %p, ptr %q) {
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 0, i64 15, i1 false)
  %next = load ptr, ptr %q, !tbaa !0
  %byte = load i32, ptr %next
  br label %round
round:
  %again = call i1 @use(i32 %byte)
  br i1 %again, label %round, label %done
done:
  ret void
}

define void @fills_otherwise(ptr %p, ptr %q) {
  call void @llvm.memset.p0.i64(ptr align 4 %p, i8 1, i64 16, i1 false)
  %next = load ptr, ptr %q, !tbaa !0
  %byte = load i32, ptr %next
  br label %round
round:
  %again = call i1 @use(i32 %byte)
  br i1 %again, label %round, label %done
done:
  ret void
}

!0 = !{!1, !1, i64 0}
!1 = !{!"pointer", !2}
!2 = !{!"root"}
!3 = !{!4, !4, i64 0}
!4 = !{!"long", !2}
