; why: library functions are checked like instructions. Each misuse stands beside its nearest legal use.

@text = constant [4 x i8] c"abc\00"
@unterminated = constant [3 x i8] c"abc"
@integer = constant [3 x i8] c"%d\00"
@string = constant [3 x i8] c"%s\00"
@bounded = constant [5 x i8] c"%.3s\00"
@mode = constant [2 x i8] c"w\00"
@large = constant [11 x i8] c"4294967296\00"

declare ptr @malloc(i64)
declare ptr @calloc(i64, i64)
declare ptr @realloc(ptr, i64)
declare void @free(ptr)
declare ptr @_Znwm(i64)
declare ptr @_Znam(i64)
declare void @_ZdlPvm(ptr, i64)
declare ptr @memcpy(ptr, ptr, i64)
declare ptr @memmove(ptr, ptr, i64)
declare ptr @memset(ptr, i32, i64)
declare i32 @memcmp(ptr, ptr, i64)
declare ptr @memchr(ptr, i32, i64)
declare ptr @__memset_chk(ptr, i32, i64, i64)
declare i64 @strlen(ptr)
declare i32 @strncmp(ptr, ptr, i64)
declare ptr @strcpy(ptr, ptr)
declare ptr @strtok(ptr, ptr)
declare i32 @snprintf(ptr, i64, ptr, ...)
declare i32 @sscanf(ptr, ptr, ...)
declare ptr @fopen(ptr, ptr)
declare i32 @fclose(ptr)
declare i32 @fputc(i32, ptr)
declare i32 @toupper(i32)
declare i32 @abs(i32)
declare i32 @atoi(ptr)
declare void @qsort(ptr, i64, i64, ptr)
declare i32 @_setjmp(ptr) returns_twice
declare void @longjmp(ptr, i32)
declare void @__cxa_pure_virtual()
declare i32 @__cxa_guard_acquire(ptr)
declare void @__cxa_guard_release(ptr)
declare void @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEC1Ev(ptr)
declare ptr @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEixEm(ptr, i64)

; check: outcomes --function heap_bounds --arg 3 => i8 0
; check: outcomes --function heap_bounds --arg 4 => ub(out-of-bounds)
define i8 @heap_bounds(i64 %index) {
  %object = call ptr @calloc(i64 2, i64 2)
  %place = getelementptr i8, ptr %object, i64 %index
  %r = load i8, ptr %place
  ret i8 %r
}

; check: outcomes --function free_inside --arg 0 => i8 0
; check: outcomes --function free_inside --arg 1 => ub(invalid-free)
define i8 @free_inside(i64 %offset) {
  %object = call ptr @malloc(i64 4)
  %place = getelementptr i8, ptr %object, i64 %offset
  call void @free(ptr %place)
  ret i8 0
}

; check: outcomes --function free_again --arg false => i8 0
; check: outcomes --function free_again --arg true => ub(double-free)
define i8 @free_again(i1 %again) {
  %object = call ptr @malloc(i64 4)
  call void @free(ptr %object)
  %second = select i1 %again, ptr %object, ptr null
  call void @free(ptr %second)
  ret i8 0
}

; check: outcomes --function after_realloc --arg false => i8 0
; check: outcomes --function after_realloc --arg true => ub(use-after-free)
define i8 @after_realloc(i1 %uses_old) {
  %old = call ptr @calloc(i64 1, i64 8)
  %new = call ptr @realloc(ptr %old, i64 4)
  %object = select i1 %uses_old, ptr %old, ptr %new
  %r = load i8, ptr %object
  ret i8 %r
}

; check: outcomes --function delete --arg @_Znwm --arg 8 => i8 0
; check: outcomes --function delete --arg @_Znwm --arg 4 => ub(library-misuse)
; check: outcomes --function delete --arg @_Znam --arg 8 => ub(invalid-free)
; check: outcomes --function delete --arg @malloc --arg 8 => ub(invalid-free)
define i8 @delete(ptr %allocate, i64 %size) {
  %object = call ptr %allocate(i64 8)
  call void @_ZdlPvm(ptr %object, i64 %size)
  ret i8 0
}

; check: outcomes --function overlap --arg @memcpy --arg 2 => i8 0
; check: outcomes --function overlap --arg @memcpy --arg 3 => ub(overlapping-copy)
; check: outcomes --function overlap --arg @memmove --arg 3 => i8 0
define i8 @overlap(ptr %copy, i64 %size) {
  %buffer = alloca [8 x i8]
  %target = getelementptr i8, ptr %buffer, i64 2
  call ptr %copy(ptr %target, ptr %buffer, i64 %size)
  ret i8 0
}

; check: outcomes --function fortified --arg 4 --arg 4 => i8 0
; check: outcomes --function fortified --arg 5 --arg 4 => trap
; check: outcomes --function fortified --arg 5 --arg -1 => ub(out-of-bounds)
define i8 @fortified(i64 %size, i64 %claimed) {
  %buffer = alloca [4 x i8]
  call ptr @__memset_chk(ptr %buffer, i32 0, i64 %size, i64 %claimed)
  ret i8 0
}

; check: outcomes --function length --arg @text => i64 3
; check: outcomes --function length --arg @unterminated => ub(out-of-bounds)
; check: outcomes --function length --arg null => ub(null-access)
define i64 @length(ptr %string) {
  %r = call i64 @strlen(ptr %string)
  ret i64 %r
}

; check: outcomes --function uninitialized_string --arg 1 => i64 0
; check: outcomes --function uninitialized_string --arg 0 => ub(noundef)
define i64 @uninitialized_string(i64 %initialized) {
  %buffer = alloca [4 x i8]
  call ptr @memset(ptr %buffer, i32 0, i64 %initialized)
  %r = call i64 @strlen(ptr %buffer)
  ret i64 %r
}

; A search or a comparison of strings reads no further than it must, but `memcmp` needs all its bytes.
; check: outcomes --function search --arg 99 => i1 false
; check: outcomes --function search --arg 100 => ub(out-of-bounds)
define i1 @search(i32 %byte) {
  %found = call ptr @memchr(ptr @unterminated, i32 %byte, i64 100)
  %r = icmp eq ptr %found, null
  ret i1 %r
}

; check: outcomes --function order --arg @strncmp --arg @mode --arg 9 => i32 -22
; check: outcomes --function order --arg @strncmp --arg @text --arg 3 => i32 0
; check: outcomes --function order --arg @strncmp --arg @text --arg 4 => ub(out-of-bounds)
; check: outcomes --function order --arg @memcmp --arg @mode --arg 2 => i32 -22
; check: outcomes --function order --arg @memcmp --arg @mode --arg 3 => ub(out-of-bounds)
define i32 @order(ptr %compare, ptr %other, i64 %size) {
  %r = call i32 %compare(ptr @unterminated, ptr %other, i64 %size)
  ret i32 %r
}

; check: outcomes --function copy_string --arg 4 => i8 0
; check: outcomes --function copy_string --arg 3 => ub(out-of-bounds)
define i8 @copy_string(i64 %room) {
  %buffer = alloca i8, i64 %room
  call ptr @strcpy(ptr %buffer, ptr @text)
  ret i8 0
}

; check: outcomes --function split_literal --arg @mode => i8 0
; check: outcomes --function split_literal --arg 'getelementptr (i8, ptr @text, i64 2)' => ub(write-to-constant)
define i8 @split_literal(ptr %delimiters) {
  call ptr @strtok(ptr @text, ptr %delimiters)
  ret i8 0
}

; check: outcomes --function print_int --arg 123 => i32 3
; check: outcomes --function print_int --arg undef => ub(noundef)
define i32 @print_int(i32 %value) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr null, i64 0, ptr @integer, i32 %value)
  ret i32 %r
}

; check: outcomes --function print_pointer --arg @bounded => i32 3
; check: outcomes --function print_pointer --arg @string => ub(out-of-bounds)
; check: outcomes --function print_pointer --arg @integer => ub(library-misuse)
define i32 @print_pointer(ptr %format) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr null, i64 0, ptr %format, ptr @unterminated)
  ret i32 %r
}

; check: outcomes --function print_nothing --arg @text => i32 3
; check: outcomes --function print_nothing --arg @integer => ub(library-misuse)
define i32 @print_nothing(ptr %format) {
  %r = call i32 (ptr, i64, ptr, ...) @snprintf(ptr null, i64 0, ptr %format)
  ret i32 %r
}

; check: outcomes --function scan --arg 4 => i32 1
; check: outcomes --function scan --arg 3 => ub(out-of-bounds)
define i32 @scan(i64 %room) {
  %buffer = alloca i8, i64 %room
  %r = call i32 (ptr, ptr, ...) @sscanf(ptr @text, ptr @string, ptr %buffer)
  ret i32 %r
}

; check: outcomes --function closed_file --arg false => i32 65
; check: outcomes --function closed_file --arg true => ub(use-after-free)
define i32 @closed_file(i1 %closes_it) {
  %file = call ptr @fopen(ptr @text, ptr @mode)
  %other = call ptr @fopen(ptr @large, ptr @mode)
  %closed = select i1 %closes_it, ptr %file, ptr %other
  call i32 @fclose(ptr %closed)
  %r = call i32 @fputc(i32 65, ptr %file)
  ret i32 %r
}

; check: outcomes --function of_int --arg @toupper --arg -1 => i32 -1
; check: outcomes --function of_int --arg @toupper --arg -2 => ub(library-misuse)
; check: outcomes --function of_int --arg @abs --arg -2147483647 => i32 2147483647
; check: outcomes --function of_int --arg @abs --arg -2147483648 => i32 poison
define i32 @of_int(ptr %function, i32 %value) {
  %r = call i32 %function(i32 %value)
  ret i32 %r
}

; check: outcomes --function parse --arg 1 => i32 294967296
; check: outcomes --function parse --arg 0 => ub(library-misuse)
define i32 @parse(i64 %skipped) {
  %digits = getelementptr i8, ptr @large, i64 %skipped
  %r = call i32 @atoi(ptr %digits)
  ret i32 %r
}

define i32 @all_equal(ptr %left, ptr %right) {
  ret i32 0
}

; check: outcomes --function sort --arg 4 --arg @all_equal => i8 0
; check: outcomes --function sort --arg 5 --arg @all_equal => ub(out-of-bounds)
; check: outcomes --function sort --arg 4 --arg @parse => ub(signature-mismatch)
define i8 @sort(i64 %count, ptr %compare) {
  %array = alloca [4 x i32]
  call void @qsort(ptr %array, i64 %count, i64 4, ptr %compare)
  ret i8 0
}

define i32 @mark(ptr %buffer) {
  %r = call i32 @_setjmp(ptr %buffer)
  ret i32 %r
}

; check: outcomes --function jump --arg false => i32 7
; check: outcomes --function jump --arg true => ub(invalid-long-jump)
define i32 @jump(i1 %to_finished_call) {
  %own = alloca [25 x i64]
  %finished = alloca [25 x i64]
  call i32 @mark(ptr %finished)
  %r = call i32 @_setjmp(ptr %own)
  %is_first = icmp eq i32 %r, 0
  br i1 %is_first, label %leap, label %done
leap:
  %buffer = select i1 %to_finished_call, ptr %finished, ptr %own
  call void @longjmp(ptr %buffer, i32 7)
  unreachable
done:
  ret i32 %r
}

; check: outcomes --function pure_virtual => ub(library-misuse)
define void @pure_virtual() {
  call void @__cxa_pure_virtual()
  ret void
}

; check: outcomes --function recursive_static --arg false => i32 0
; check: outcomes --function recursive_static --arg true => ub(library-misuse)
define i32 @recursive_static(i1 %is_unfinished) {
  %guard = call ptr @calloc(i64 1, i64 8)
  %other = alloca i64
  call i32 @__cxa_guard_acquire(ptr %guard)
  %released = select i1 %is_unfinished, ptr %other, ptr %guard
  call void @__cxa_guard_release(ptr %released)
  %r = call i32 @__cxa_guard_acquire(ptr %guard)
  ret i32 %r
}

; check: outcomes --function string_index --arg 0 => i8 0
; check: outcomes --function string_index --arg 1 => ub(library-misuse)
define i8 @string_index(i64 %index) {
  %string = alloca [4 x i64]
  call void @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEC1Ev(ptr %string)
  %place = call ptr @_ZNSt7__cxx1112basic_stringIcSt11char_traitsIcESaIcEEixEm(ptr %string, i64 %index)
  %r = load i8, ptr %place
  ret i8 %r
}

declare ptr @strncat(ptr, ptr, i64)
declare i32 @sprintf(ptr, ptr, ...)

; check: outcomes --function append_to_itself --arg 3 => i8 97
; check: outcomes --function append_to_itself --arg 4 => ub(overlapping-copy)
define i8 @append_to_itself(i64 %most) {
  %buffer = alloca [8 x i8]
  call ptr @strcpy(ptr %buffer, ptr @text)
  call ptr @strncat(ptr %buffer, ptr %buffer, i64 %most)
  %r = load i8, ptr %buffer
  ret i8 %r
}

; check: outcomes --function print_over_source --arg 4 => i32 3
; check: outcomes --function print_over_source --arg 3 => ub(overlapping-copy)
define i32 @print_over_source(i64 %offset) {
  %buffer = alloca [8 x i8]
  call ptr @strcpy(ptr %buffer, ptr @text)
  %target = getelementptr i8, ptr %buffer, i64 %offset
  %r = call i32 (ptr, ptr, ...) @sprintf(ptr %target, ptr @string, ptr %buffer)
  ret i32 %r
}
