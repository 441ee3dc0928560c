define i8 @src() {
  ret i8 undef
}

define i8 @tgt() {
  ret i8 0
}
