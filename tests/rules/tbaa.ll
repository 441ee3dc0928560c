; why: a load may not read what was last stored as a type that the tags set apart. A later store gives the bytes its own.

; check: outcomes --function as_another_type => ub(tbaa)
; check: outcomes --function as_another_type --set tbaa=ignore => i32 7
define i32 @as_another_type() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !12
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: outcomes --function as_the_same_type => i32 7
define i32 @as_the_same_type() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !11
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: outcomes --function as_a_character => i32 7
define i32 @as_a_character() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !11
  %r = load i32, ptr %p, !tbaa !10
  ret i32 %r
}

; check: outcomes --function stored_as_a_character => i32 7
define i32 @stored_as_a_character() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !12
  store i32 7, ptr %p, !tbaa !10
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: outcomes --function after_a_store_of_its_own_type => i32 7
define i32 @after_a_store_of_its_own_type() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !12
  store i32 7, ptr %p, !tbaa !11
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: outcomes --function after_a_store_with_no_tag => i32 7
define i32 @after_a_store_with_no_tag() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !12
  store i32 7, ptr %p
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: outcomes --function after_a_store_of_another_type => ub
define i32 @after_a_store_of_another_type() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !11
  store i32 7, ptr %p, !tbaa !12
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: outcomes --function as_another_field => ub
define i32 @as_another_field() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !13
  %r = load i32, ptr %p, !tbaa !14
  ret i32 %r
}

; check: outcomes --function field_as_its_type => i32 7
define i32 @field_as_its_type() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !13
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: outcomes --function as_another_struct => ub
define i32 @as_another_struct() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !13
  %r = load i32, ptr %p, !tbaa !15
  ret i32 %r
}

; check: outcomes --function written_twice => i32 7
define i32 @written_twice() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !16
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: outcomes --function under_another_root => i32 7
define i32 @under_another_root() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !12
  %r = load i32, ptr %p, !tbaa !17
  ret i32 %r
}

; check: outcomes --function with_one_byte_left => ub
define i32 @with_one_byte_left() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !12
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 3, i1 false)
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: outcomes --function after_memset => i32 0
define i32 @after_memset() {
  %p = alloca i32
  store i32 7, ptr %p, !tbaa !12
  call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 false)
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: outcomes --function after_memcpy => i32 7
define i32 @after_memcpy() {
  %p = alloca i32
  %q = alloca i32
  store i32 7, ptr %p, !tbaa !12
  store i32 7, ptr %q, !tbaa !12
  call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %q, i64 4, i1 false)
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: outcomes --function in_a_new_lifetime => i32 0
define i32 @in_a_new_lifetime() {
  %p = alloca i32
  call void @llvm.lifetime.start.p0(ptr %p)
  store i32 7, ptr %p, !tbaa !12
  call void @llvm.lifetime.end.p0(ptr %p)
  %dead = load i32, ptr %p, !tbaa !11
  call void @llvm.lifetime.start.p0(ptr %p)
  %fresh = load i32, ptr %p, !tbaa !11
  ret i32 0
}

; The loop vectorizer reads every other field in this way.
; check: outcomes --function across_fields => i32 7
define i32 @across_fields() {
  %p = alloca <2 x i32>
  %second = getelementptr i32, ptr %p, i64 1
  store i32 7, ptr %p, !tbaa !11
  store i32 8, ptr %second, !tbaa !12
  %both = load <2 x i32>, ptr %p, !tbaa !11
  %r = extractelement <2 x i32> %both, i64 0
  ret i32 %r
}

; check: outcomes --function at_a_chosen_offset => i32 0 | ub
define i32 @at_a_chosen_offset() {
  %p = alloca [2 x i32]
  store [2 x i32] zeroinitializer, ptr %p
  %bit = freeze i1 poison
  %index = zext i1 %bit to i64
  %q = getelementptr i32, ptr %p, i64 %index
  store i32 0, ptr %q, !tbaa !12
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

; check: compare --src-fn untagged --tgt-fn tagged => counterexample
; check: compare --src-fn untagged --tgt-fn tagged --set tbaa=ignore => no-alarm
define i32 @untagged(ptr %p) {
  store i32 7, ptr %p
  %r = load i32, ptr %p
  ret i32 %r
}

define i32 @tagged(ptr %p) {
  store i32 7, ptr %p, !tbaa !12
  %r = load i32, ptr %p, !tbaa !11
  ret i32 %r
}

!0 = !{!"root"}
!1 = !{!"char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!4 = !{!"pair", !2, i64 0, !2, i64 4}
!5 = !{!"single", !2, i64 0}
!6 = !{!"int", !1, i64 0}
!7 = !{!"int", !{!"another root"}, i64 0}
!10 = !{!1, !1, i64 0}
!11 = !{!2, !2, i64 0}
!12 = !{!3, !3, i64 0}
!13 = !{!4, !2, i64 0}
!14 = !{!4, !2, i64 4}
!15 = !{!5, !2, i64 0}
!16 = !{!6, !6, i64 0}
!17 = !{!7, !7, i64 0}
