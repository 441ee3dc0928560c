; why: each page of a mapping can be unmapped or protected by itself, and an access is checked against that.

declare ptr @mmap(ptr, i64, i32, i32, i32, i64)
declare i32 @munmap(ptr, i64)
declare i32 @mprotect(ptr, i64, i32)

; check: outcomes --function unmapped --arg 4095 => i8 0
; check: outcomes --function unmapped --arg 4096 => ub(use-after-free)
; check: outcomes --function unmapped --arg 8192 => i8 0
define i8 @unmapped(i64 %offset) {
  %pages = call ptr @mmap(ptr null, i64 12288, i32 3, i32 34, i32 -1, i64 0)
  %middle = getelementptr i8, ptr %pages, i64 4096
  call i32 @munmap(ptr %middle, i64 1)
  %place = getelementptr i8, ptr %pages, i64 %offset
  %r = load i8, ptr %place
  ret i8 %r
}

; check: outcomes --function protected --arg 0 => ub(out-of-bounds)
; check: outcomes --function protected --arg 1 => ub(write-to-constant)
; check: outcomes --function protected --arg 3 => i8 1
define i8 @protected(i32 %access) {
  %page = call ptr @mmap(ptr null, i64 4096, i32 0, i32 34, i32 -1, i64 0)
  call i32 @mprotect(ptr %page, i64 4096, i32 %access)
  store i8 1, ptr %page
  %r = load i8, ptr %page
  ret i8 %r
}
