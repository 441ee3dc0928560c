; a convergent call may not be made control dependent on more values.
; check: compare --max-inputs 1 => no-proof

declare i32 @ballot(i1) convergent nounwind willreturn memory(none)
define i32 @src(i1 noundef %c) convergent {
  %b = call i32 @ballot(i1 true)
  br i1 %c, label %yes, label %no
yes:
  ret i32 %b
no:
  ret i32 0
}
define i32 @tgt(i1 noundef %c) convergent {
  br i1 %c, label %yes, label %no
yes:
  %b = call i32 @ballot(i1 true)
  ret i32 %b
no:
  ret i32 0
}
