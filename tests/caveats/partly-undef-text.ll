; The byte is odd, so the loop that looks for a zero is defined.
; check: compare --max-inputs 300 => no-alarm
; check: compare --src-fn src --tgt-fn forgets_the_end => counterexample
target triple = "x86_64-unknown-linux-gnu"

declare i64 @strlen(ptr)

define i64 @src(i8 %byte) {
entry:
  %text = alloca [2 x i8]
  %odd = or i8 %byte, 1
  store i8 %odd, ptr %text
  %end = getelementptr i8, ptr %text, i64 1
  store i8 0, ptr %end
  br label %loop
loop:
  %length = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add i64 %length, 1
  %place = getelementptr i8, ptr %text, i64 %length
  %character = load i8, ptr %place
  %is_end = icmp eq i8 %character, 0
  br i1 %is_end, label %exit, label %loop
exit:
  ret i64 %length
}

define i64 @tgt(i8 %byte) {
  %text = alloca [2 x i8]
  %odd = or i8 %byte, 1
  store i8 %odd, ptr %text
  %end = getelementptr i8, ptr %text, i64 1
  store i8 0, ptr %end
  %length = call i64 @strlen(ptr %text)
  ret i64 %length
}

define i64 @forgets_the_end(i8 %byte) {
  %text = alloca [2 x i8]
  %odd = or i8 %byte, 1
  store i8 %odd, ptr %text
  %length = call i64 @strlen(ptr %text)
  ret i64 %length
}
