; Tries to open and remove the file in its first argument, and to create the one in its second.

@reading = constant [2 x i8] c"r\00"
@writing = constant [2 x i8] c"w\00"
@path = constant [5 x i8] c"PATH\00"
@report = constant [67 x i8] c"opened %d, removed %d, created %d, PATH %d, time %ld, entropy %lx\0A\00"

declare ptr @fopen(ptr, ptr)
declare i32 @remove(ptr)
declare ptr @getenv(ptr)
declare i64 @time(ptr)
declare i32 @getentropy(ptr, i64)
declare i32 @printf(ptr, ...)

define i32 @is_present(ptr %pointer) {
  %is = icmp ne ptr %pointer, null
  %r = zext i1 %is to i32
  ret i32 %r
}

define i32 @main(i32 %argc, ptr %argv) {
  %first = getelementptr ptr, ptr %argv, i64 1
  %second = getelementptr ptr, ptr %argv, i64 2
  %old_name = load ptr, ptr %first
  %new_name = load ptr, ptr %second
  %old = call ptr @fopen(ptr %old_name, ptr @reading)
  %opened = call i32 @is_present(ptr %old)
  %removed = call i32 @remove(ptr %old_name)
  %new = call ptr @fopen(ptr %new_name, ptr @writing)
  %created = call i32 @is_present(ptr %new)
  %variable = call ptr @getenv(ptr @path)
  %has_path = call i32 @is_present(ptr %variable)
  %time = call i64 @time(ptr null)
  %buffer = alloca i64
  call i32 @getentropy(ptr %buffer, i64 8)
  %entropy = load i64, ptr %buffer
  call i32 (ptr, ...) @printf(ptr @report, i32 %opened, i32 %removed, i32 %created, i32 %has_path, i64 %time, i64 %entropy)
  ret i32 0
}
