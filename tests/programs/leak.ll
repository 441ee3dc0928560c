; One object is lost, and one is still within reach at the end.

@global = global ptr null

declare ptr @malloc(i64)

define i32 @main() {
  %kept = call ptr @malloc(i64 8)
  store ptr %kept, ptr @global
  %lost = call ptr @malloc(i64 24)
  ret i32 0
}
