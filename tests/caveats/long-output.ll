; Each byte would be a round of the proof.
; check: compare --max-inputs 300 => tested
declare ptr @calloc(i64, i64)
@text = constant [71 x i8] c"xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx\00"
declare i32 @puts(ptr)

define void @src() {
  %unused = call ptr @calloc(i64 1, i64 1)
  call i32 @puts(ptr @text)
  ret void
}

define void @tgt() {
  call i32 @puts(ptr @text)
  ret void
}
