; The optimizer infers `nounwind` from the name.
; check: compare --max-inputs 300 => tested
declare void @exit(i32)

define void @src() {
  call void @exit(i32 0) nobuiltin
  ret void
}

define void @tgt() {
  call void @exit(i32 0) nobuiltin nounwind
  ret void
}
