; Reads an object that another function has freed.

declare ptr @calloc(i64, i64)
declare void @free(ptr)

define void @drop(ptr %object) {
  call void @free(ptr %object)
  ret void
}

define i32 @main() {
  %object = call ptr @calloc(i64 1, i64 4)
  call void @drop(ptr %object)
  %value = load i32, ptr %object
  ret i32 %value
}
