; why: only the `nofree` that a caller of `qsort` has from the library is waived for what it calls back.

declare ptr @malloc(i64)
declare void @free(ptr)
declare void @qsort(ptr, i64, i64, ptr)
@block = global ptr null

define i32 @frees(ptr %left, ptr %right) {
  %block = load ptr, ptr @block
  call void @free(ptr %block)
  ret i32 0
}

define i32 @frees_against_promise(ptr %left, ptr %right) nofree {
  %r = call i32 @frees(ptr %left, ptr %right)
  ret i32 %r
}

define void @sort(ptr %compare) nofree {
  %pair = alloca i16
  store i16 0, ptr %pair
  call void @qsort(ptr %pair, i64 2, i64 1, ptr %compare)
  ret void
}

; check: outcomes --function sorts --arg false => i32 1
; check: outcomes --function sorts --arg true => ub(nofree)
define i32 @sorts(i1 %promises) {
  %block = call ptr @malloc(i64 1)
  store ptr %block, ptr @block
  %compare = select i1 %promises, ptr @frees_against_promise, ptr @frees
  call void @sort(ptr %compare)
  ret i32 1
}
