; The first object is forgotten by the time that its address is taken.
; check: compare --max-inputs 300 => inconclusive

define internal ptr @local() {
  %object = alloca i8
  ret ptr %object
}

define internal i64 @stale_address() {
entry:
  %first = call ptr @local()
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %other = call ptr @local()
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 5000
  br i1 %more, label %loop, label %exit
exit:
  %address = ptrtoint ptr %first to i64
  ret i64 %address
}

define i64 @src() {
  %address = call i64 @stale_address()
  ret i64 %address
}

define i64 @tgt() {
  ret i64 4096
}
