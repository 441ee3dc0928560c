; why: a library function that the optimizer knows means what it does. Each fold stands beside a wrong one.

@abc = constant [4 x i8] c"abc\00"
@line = constant [5 x i8] c"abc\0A\00"
@format = constant [3 x i8] c"%s\00"
@counter = global i32 0

declare i64 @strlen(ptr)
declare i32 @strcmp(ptr, ptr)
declare ptr @strchr(ptr, i32)
declare i32 @memcmp(ptr, ptr, i64)
declare i32 @bcmp(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
declare ptr @__memcpy_chk(ptr, ptr, i64, i64)
declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare void @free(ptr)
declare i32 @printf(ptr, ...)
declare i32 @sprintf(ptr, ptr, ...)
declare i32 @puts(ptr)
declare i32 @fputs(ptr, ptr)
declare i64 @fwrite(ptr, i64, i64, ptr)
declare i32 @isdigit(i32)
declare i32 @isalpha(i32)
declare i32 @ffs(i32)
declare double @pow(double, double)
declare void @exit(i32)
declare ptr @getenv(ptr)
; This is not the library's prototype.
declare i32 @abs(i32, i32)

; check: compare --src-fn suffix_length --tgt-fn suffix_length_folded => refines
; check: compare --src-fn suffix_length --tgt-fn suffix_length_wrong => counterexample
define i64 @suffix_length(i2 %start) {
  %i = zext i2 %start to i64
  %p = getelementptr i8, ptr @abc, i64 %i
  %r = call i64 @strlen(ptr %p)
  ret i64 %r
}
define i64 @suffix_length_folded(i2 %start) {
  %i = zext i2 %start to i64
  %r = sub i64 3, %i
  ret i64 %r
}
define i64 @suffix_length_wrong(i2 %start) {
  ret i64 3
}

; check: compare --src-fn is_empty --tgt-fn is_empty_folded --timeout 1 => holds
; check: compare --src-fn is_empty --tgt-fn is_empty_wrong => counterexample
define i1 @is_empty(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = icmp eq i64 %n, 0
  ret i1 %r
}
define i1 @is_empty_folded(ptr %p) {
  %c = load i8, ptr %p
  %r = icmp eq i8 %c, 0
  ret i1 %r
}
define i1 @is_empty_wrong(ptr %p) {
  %c = load i16, ptr %p, align 1
  %r = icmp eq i16 %c, 0
  ret i1 %r
}

; What cannot be followed on symbolic inputs stands for any function.
; check: compare --src-fn unchanged_call --tgt-fn unchanged_call_shifted => refines
define i64 @unchanged_call(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = mul i64 %n, 2
  ret i64 %r
}
define i64 @unchanged_call_shifted(ptr %p) {
  %n = call i64 @strlen(ptr %p)
  %r = shl i64 %n, 1
  ret i64 %r
}

; check: compare --src-fn against_empty --tgt-fn against_empty_folded => refines
; check: compare --src-fn against_empty --tgt-fn against_empty_wrong => counterexample
define i32 @against_empty(ptr %p) {
  %r = call i32 @strcmp(ptr %p, ptr getelementptr (i8, ptr @abc, i64 3))
  ret i32 %r
}
define i32 @against_empty_folded(ptr %p) {
  %c = load i8, ptr %p
  %r = zext i8 %c to i32
  ret i32 %r
}
define i32 @against_empty_wrong(ptr %p) {
  %c = load i8, ptr %p
  %r = sext i8 %c to i32
  ret i32 %r
}

; check: compare --src-fn has_character --tgt-fn has_character_folded => refines
; check: compare --src-fn has_character --tgt-fn has_character_wrong => counterexample
define i1 @has_character(i32 %c) {
  %p = call ptr @strchr(ptr @abc, i32 %c)
  %r = icmp ne ptr %p, null
  ret i1 %r
}
define i1 @has_character_folded(i32 %c) {
  %b = trunc i32 %c to i8
  %i = sub i8 %b, 97
  %letter = icmp ult i8 %i, 3
  %end = icmp eq i8 %b, 0
  %r = or i1 %letter, %end
  ret i1 %r
}
define i1 @has_character_wrong(i32 %c) {
  %b = trunc i32 %c to i8
  %i = sub i8 %b, 97
  %r = icmp ult i8 %i, 3
  ret i1 %r
}

; check: compare --src-fn is_less --tgt-fn is_less_folded => refines
; check: compare --src-fn is_less --tgt-fn is_less_wrong => counterexample
define i1 @is_less(ptr %p, ptr %q) {
  %o = call i32 @memcmp(ptr %p, ptr %q, i64 1)
  %r = icmp slt i32 %o, 0
  ret i1 %r
}
define i1 @is_less_folded(ptr %p, ptr %q) {
  %a = load i8, ptr %p
  %b = load i8, ptr %q
  %r = icmp ult i8 %a, %b
  ret i1 %r
}
define i1 @is_less_wrong(ptr %p, ptr %q) {
  %o = call i32 @bcmp(ptr %p, ptr %q, i64 1)
  %r = icmp slt i32 %o, 0
  ret i1 %r
}

; check: compare --src-fn are_equal --tgt-fn are_equal_unordered => refines
; check: compare --src-fn are_equal --tgt-fn are_equal_widened => no-alarm
define i1 @are_equal(ptr %p, ptr %q) {
  %o = call i32 @memcmp(ptr %p, ptr %q, i64 2)
  %r = icmp eq i32 %o, 0
  ret i1 %r
}
define i1 @are_equal_unordered(ptr %p, ptr %q) {
  %o = call i32 @bcmp(ptr %p, ptr %q, i64 2)
  %r = icmp eq i32 %o, 0
  ret i1 %r
}
define i1 @are_equal_widened(ptr %p, ptr %q) {
  %a = load i16, ptr %p, align 1
  %b = load i16, ptr %q, align 1
  %r = icmp eq i16 %a, %b
  ret i1 %r
}

; check: compare --src-fn checked_copy --tgt-fn checked_copy_folded => refines
; check: compare --src-fn checked_copy --tgt-fn checked_copy_wrong => counterexample
define void @checked_copy(ptr %p) {
  call ptr @__memcpy_chk(ptr %p, ptr @abc, i64 1, i64 8)
  ret void
}
define void @checked_copy_folded(ptr %p) {
  store i8 97, ptr %p
  ret void
}
define void @checked_copy_wrong(ptr %p) {
  store i8 98, ptr %p
  ret void
}

; check: compare --src-fn zeroed --tgt-fn zeroed_by_calloc => refines
; check: compare --src-fn zeroed --tgt-fn zeroed_wrong => counterexample
define i8 @zeroed() {
  %p = call ptr @malloc(i64 4)
  call ptr @memset(ptr %p, i32 0, i64 4)
  %r = load i8, ptr %p
  call void @free(ptr %p)
  ret i8 %r
}
define i8 @zeroed_by_calloc() {
  %p = call ptr @calloc(i64 1, i64 4)
  %r = load i8, ptr %p
  ret i8 %r
}
define i8 @zeroed_wrong() {
  %p = call ptr @malloc(i64 4)
  %r = load i8, ptr %p
  ret i8 %r
}

; check: compare --src-fn print_line --tgt-fn print_line_by_puts => refines
; check: compare --src-fn print_line --tgt-fn print_line_wrong => counterexample
define void @print_line() {
  call i32 (ptr, ...) @printf(ptr @line)
  ret void
}
define void @print_line_by_puts() {
  call i32 @puts(ptr @abc)
  ret void
}
define void @print_line_wrong() {
  call i32 @puts(ptr @line)
  ret void
}

; Output can fail.
; check: compare --src-fn print_count --tgt-fn print_count_assumed => counterexample
define i32 @print_count() {
  %r = call i32 (ptr, ...) @printf(ptr @line)
  ret i32 %r
}
define i32 @print_count_assumed() {
  call i32 (ptr, ...) @printf(ptr @line)
  ret i32 4
}

; check: compare --src-fn write_string --tgt-fn write_string_by_fwrite --timeout 1 => holds
; check: compare --src-fn write_string --tgt-fn write_string_elsewhere => counterexample
define void @write_string(ptr %file, ptr %other) {
  call i32 @fputs(ptr @abc, ptr %file)
  ret void
}
define void @write_string_by_fwrite(ptr %file, ptr %other) {
  call i64 @fwrite(ptr @abc, i64 3, i64 1, ptr %file)
  ret void
}
define void @write_string_elsewhere(ptr %file, ptr %other) {
  call i64 @fwrite(ptr @abc, i64 3, i64 1, ptr %other)
  ret void
}

; check: compare --src-fn format_string --tgt-fn format_string_folded => refines
; check: compare --src-fn format_string --tgt-fn format_string_wrong => counterexample
define i32 @format_string(ptr %p) {
  %r = call i32 (ptr, ptr, ...) @sprintf(ptr %p, ptr @format, ptr @abc)
  ret i32 %r
}
define i32 @format_string_folded(ptr %p) {
  store [4 x i8] c"abc\00", ptr %p, align 1
  ret i32 3
}
define i32 @format_string_wrong(ptr %p) {
  store [3 x i8] c"abc", ptr %p, align 1
  ret i32 3
}

; check: compare --src-fn digit --tgt-fn digit_folded => refines
; check: compare --src-fn digit --tgt-fn digit_wrong => counterexample
define i32 @digit(i32 %c) {
  %r = call i32 @isdigit(i32 %c)
  ret i32 %r
}
define i32 @digit_folded(i32 %c) {
  %i = sub i32 %c, 48
  %is = icmp ult i32 %i, 10
  %r = zext i1 %is to i32
  ret i32 %r
}
define i32 @digit_wrong(i32 %c) {
  %i = sub i32 %c, 48
  %is = icmp ule i32 %i, 10
  %r = zext i1 %is to i32
  ret i32 %r
}

; check: compare --src-fn first_set --tgt-fn first_set_folded => refines
; check: compare --src-fn first_set --tgt-fn first_set_wrong => counterexample
define i32 @first_set(i32 noundef %x) {
  %y = or i32 %x, 2
  %r = call i32 @ffs(i32 %y)
  ret i32 %r
}
define i32 @first_set_folded(i32 noundef %x) {
  %odd = and i32 %x, 1
  %r = sub i32 2, %odd
  ret i32 %r
}
define i32 @first_set_wrong(i32 noundef %x) {
  ret i32 2
}

; check: compare --src-fn square --tgt-fn square_folded => no-alarm
; check: compare --src-fn square --tgt-fn square_wrong => counterexample
define double @square(double noundef %x) {
  %r = call double @pow(double %x, double 2.0)
  ret double %r
}
define double @square_folded(double noundef %x) {
  %r = fmul double %x, %x
  ret double %r
}
define double @square_wrong(double noundef %x) {
  %r = fadd double %x, %x
  ret double %r
}

; These are unknown functions: by `nobuiltin`, by their type, and because the optimizer does not know them.
; check: compare --src-fn forbidden --tgt-fn forbidden_folded => counterexample
define i64 @forbidden() {
  %r = call i64 @strlen(ptr @abc) nobuiltin
  ret i64 %r
}
define i64 @forbidden_folded() {
  ret i64 3
}

; check: compare --src-fn mistyped --tgt-fn mistyped_folded => counterexample
define i32 @mistyped() {
  %r = call i32 @abs(i32 -1, i32 0)
  ret i32 %r
}
define i32 @mistyped_folded() {
  ret i32 1
}

; check: compare --src-fn letter --tgt-fn letter_folded => counterexample
define i32 @letter() {
  %r = call i32 @isalpha(i32 0)
  ret i32 %r
}
define i32 @letter_folded() {
  ret i32 0
}

; A handler of `atexit` can see the store.
; check: compare --src-fn leaving --tgt-fn leaving_unstored => counterexample
define void @leaving() {
  store i32 1, ptr @counter
  call void @exit(i32 0)
  unreachable
}
define void @leaving_unstored() {
  call void @exit(i32 0)
  unreachable
}

; The optimizer knows that `getenv` only reads.
; check: compare --src-fn unmodelled --tgt-fn unmodelled_dropped => no-alarm
define void @unmodelled() {
  call ptr @getenv(ptr @abc)
  ret void
}
define void @unmodelled_dropped() {
  ret void
}

; Bytes that were never written are no UB in `memcmp`.
; check: compare --src-fn unwritten --tgt-fn unwritten_is_ub => counterexample
define i32 @unwritten() {
  %p = alloca i32
  %r = call i32 @memcmp(ptr %p, ptr @abc, i64 4)
  ret i32 %r
}
define i32 @unwritten_is_ub() {
  unreachable
}

; check: compare --src-fn write_nothing --tgt-fn write_nothing_folded => refines
define i64 @write_nothing(ptr %file) {
  %r = call i64 @fwrite(ptr @abc, i64 1, i64 0, ptr %file)
  ret i64 %r
}
define i64 @write_nothing_folded(ptr %file) {
  ret i64 0
}

; The promises of a call, and of the function around it, hold of the library too.
; check: compare --src-fn measure --tgt-fn measure_unread => counterexample
define i64 @measure(ptr %p) {
  %r = call i64 @strlen(ptr %p)
  ret i64 %r
}
define i64 @measure_unread(ptr %p) {
  %r = call i64 @strlen(ptr readnone %p)
  ret i64 %r
}

; check: compare --src-fn print_line --tgt-fn print_line_purely => counterexample
define void @print_line_purely() memory(read) {
  call i32 @puts(ptr @abc)
  ret void
}

; No object is this large. The optimizer may still drop a `malloc`, but a `calloc` whose size overflows has to fail.
; check: compare --src-fn huge --tgt-fn never_null => no-alarm
; check: compare --src-fn overflowing --tgt-fn never_null => counterexample
define i1 @huge() {
  %p = call ptr @malloc(i64 -1)
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @overflowing() {
  %p = call ptr @calloc(i64 -1, i64 2)
  %r = icmp eq ptr %p, null
  ret i1 %r
}
define i1 @never_null() {
  ret i1 false
}
