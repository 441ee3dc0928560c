declare i32 @putchar(i32)

define i32 @main() {
  call i32 @putchar(i32 66)
  ret i32 0
}
