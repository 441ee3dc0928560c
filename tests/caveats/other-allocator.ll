; C++ forbids each of these changes, and no execution shows it.
; check: compare --function src_size --max-inputs 300 => inconclusive
; check: compare --function src_alignment --max-inputs 300 => inconclusive
; check: compare --function src_family --max-inputs 300 => inconclusive
; check: compare --function src_same => refines
declare ptr @_Znwm(i64)
declare ptr @_Znam(i64)
declare void @_ZdlPvm(ptr, i64)
declare void @_ZdlPvSt11align_val_t(ptr, i64)

define void @src_size() {
  %p = call ptr @_Znwm(i64 8)
  call void @_ZdlPvm(ptr %p, i64 8)
  ret void
}

define void @tgt_size() {
  %p = call ptr @_Znwm(i64 8)
  call void @_ZdlPvm(ptr %p, i64 16)
  ret void
}

define void @src_alignment(ptr %p) {
  call void @_ZdlPvSt11align_val_t(ptr %p, i64 32)
  ret void
}

define void @tgt_alignment(ptr %p) {
  call void @_ZdlPvSt11align_val_t(ptr %p, i64 64)
  ret void
}

define ptr @src_family() {
  %p = call ptr @_Znwm(i64 8)
  ret ptr %p
}

define ptr @tgt_family() {
  %p = call ptr @_Znam(i64 8)
  ret ptr %p
}

define void @src_same(ptr %p, i64 noundef %count) {
  %size = mul i64 %count, 8
  call void @_ZdlPvm(ptr %p, i64 %size)
  ret void
}

define void @tgt_same(ptr %p, i64 noundef %count) {
  %size = shl i64 %count, 3
  call void @_ZdlPvm(ptr %p, i64 %size)
  ret void
}
