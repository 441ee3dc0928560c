define i8 @src() {
  return i8 0
}
