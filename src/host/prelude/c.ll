; The parts of the C library that call back into the program, or are data.

@__mayhap_errno = thread_local global i32 0
@__mayhap_empty_environment = global ptr null
@environ = weak global ptr @__mayhap_empty_environment
@__dso_handle = weak global ptr null
@__libc_single_threaded = weak global i8 1
; The processor that `cpuid` describes: its vendor, and that it has cmov, MMX, SSE and SSE2.
@__cpu_model = weak global [4 x i32] [i32 1, i32 0, i32 0, i32 27]
@__cpu_features2 = weak global [3 x i32] zeroinitializer
@signgam = weak global int 0
@optarg = weak global ptr null
@optind = weak global int 1
@opterr = weak global int 1
@optopt = weak global int 63

; Each comment names the variables that the host function looks up.
declare int @getopt(int, ptr, ptr) ; @optarg @optind @opterr @optopt
declare int @__posix_getopt(int, ptr, ptr) ; @optarg @optind @opterr @optopt
declare int @getopt_long(int, ptr, ptr, ptr, ptr) ; @optarg @optind @opterr @optopt
declare int @getopt_long_only(int, ptr, ptr, ptr, ptr) ; @optarg @optind @opterr @optopt

declare i32 @__mayhap_argc()
declare ptr @__mayhap_argv()
declare ptr @__mayhap_global(i32, i32)
declare void @__mayhap_at_exit(ptr)
declare i32 @__mayhap_next_exit_handler(ptr)
declare void @__mayhap_halt(int)
declare ptr @__mayhap_environment()
declare void @__mayhap_keep_quick_exit_handlers()
declare void @llvm.memcpy.p0.p0.size_t(ptr, ptr, size_t, i1)

define weak void @__cpu_indicator_init() {
  ret void
}

define weak ptr @__errno_location() {
  ret ptr @__mayhap_errno
}

define weak void @exit(int %status) {
  call void @__mayhap_exit(int %status)
  unreachable
}

define weak void @quick_exit(int %status) {
  call void @__mayhap_keep_quick_exit_handlers()
  call void @__mayhap_exit(int %status)
  unreachable
}

define void @__mayhap_exit(int %status) {
entry:
  %handler = alloca [2 x ptr]
  br label %next
next:
  %pointers = call i32 @__mayhap_next_exit_handler(ptr %handler)
  %function = load ptr, ptr %handler
  switch i32 %pointers, label %done [ i32 1, label %plain
                                      i32 2, label %with_argument ]
plain:
  call void %function()
  br label %next
with_argument:
  %second = getelementptr ptr, ptr %handler, i32 1
  %argument = load ptr, ptr %second
  call void %function(ptr %argument)
  br label %next
done:
  call void @__mayhap_halt(int %status)
  unreachable
}

define weak ptr @bsearch(ptr %key, ptr %base, size_t %count, size_t %size, ptr %compare) {
entry:
  br label %search
search:
  %low = phi size_t [ 0, %entry ], [ %new_low, %narrow ]
  %high = phi size_t [ %count, %entry ], [ %new_high, %narrow ]
  %any = icmp ult size_t %low, %high
  br i1 %any, label %probe, label %missing
probe:
  %sum = add size_t %low, %high
  %middle = lshr size_t %sum, 1
  %offset = mul size_t %middle, %size
  %element = getelementptr i8, ptr %base, size_t %offset
  %order = call int %compare(ptr %key, ptr %element)
  %equal = icmp eq int %order, 0
  br i1 %equal, label %found, label %narrow
narrow:
  %before = icmp slt int %order, 0
  %after_middle = add size_t %middle, 1
  %new_low = select i1 %before, size_t %low, size_t %after_middle
  %new_high = select i1 %before, size_t %middle, size_t %high
  br label %search
found:
  ret ptr %element
missing:
  ret ptr null
}

define weak void @qsort(ptr %base, size_t %count, size_t %size, ptr %compare) {
  call void @__mayhap_sort(ptr %base, size_t %count, size_t %size, ptr %compare, ptr null)
  ret void
}

define weak void @qsort_r(ptr %base, size_t %count, size_t %size, ptr %compare, ptr %argument) {
  %extra = alloca ptr
  store ptr %argument, ptr %extra
  call void @__mayhap_sort(ptr %base, size_t %count, size_t %size, ptr %compare, ptr %extra)
  ret void
}

; Unless %extra is null, it points to a third argument for %compare.
define void @__mayhap_sort(ptr %base, size_t %count, size_t %size, ptr %compare, ptr %extra) {
  %bytes = mul size_t %count, %size
  %scratch = alloca i8, size_t %bytes
  ; The whole array has to be there, also the elements that never move.
  call void @llvm.memcpy.p0.p0.size_t(ptr %base, ptr %base, size_t %bytes, i1 false)
  call void @__mayhap_merge_sort(ptr %base, size_t %count, size_t %size, ptr %compare, ptr %extra, ptr %scratch)
  ret void
}

; A merge sort, as glibc has, so that equal elements end up in the same order.
define void @__mayhap_merge_sort(ptr %base, size_t %count, size_t %size, ptr %compare, ptr %extra, ptr %scratch) {
entry:
  %sorted = icmp ult size_t %count, 2
  br i1 %sorted, label %done, label %halve
halve:
  %left_count = lshr size_t %count, 1
  %right_count = sub size_t %count, %left_count
  %left_bytes = mul size_t %left_count, %size
  %bytes = mul size_t %count, %size
  %second_half = getelementptr i8, ptr %base, size_t %left_bytes
  call void @__mayhap_merge_sort(ptr %base, size_t %left_count, size_t %size, ptr %compare, ptr %extra, ptr %scratch)
  call void @__mayhap_merge_sort(ptr %second_half, size_t %right_count, size_t %size, ptr %compare, ptr %extra, ptr %scratch)
  br label %merge
merge:
  %left = phi size_t [ 0, %halve ], [ %next_left, %move ]
  %right = phi size_t [ %left_bytes, %halve ], [ %next_right, %move ]
  %merged = phi size_t [ 0, %halve ], [ %next_merged, %move ]
  %left_element = getelementptr i8, ptr %base, size_t %left
  %right_element = getelementptr i8, ptr %base, size_t %right
  %is_plain = icmp eq ptr %extra, null
  br i1 %is_plain, label %plain, label %with_argument
plain:
  %plain_order = call int %compare(ptr %left_element, ptr %right_element)
  br label %move
with_argument:
  %argument = load ptr, ptr %extra
  %other_order = call int %compare(ptr %left_element, ptr %right_element, ptr %argument)
  br label %move
move:
  %order = phi int [ %plain_order, %plain ], [ %other_order, %with_argument ]
  %takes_left = icmp sle int %order, 0
  %taken = select i1 %takes_left, ptr %left_element, ptr %right_element
  %place = getelementptr i8, ptr %scratch, size_t %merged
  call void @llvm.memcpy.p0.p0.size_t(ptr %place, ptr %taken, size_t %size, i1 false)
  %left_step = select i1 %takes_left, size_t %size, size_t 0
  %right_step = sub size_t %size, %left_step
  %next_left = add size_t %left, %left_step
  %next_right = add size_t %right, %right_step
  %next_merged = add size_t %merged, %size
  %has_left = icmp ult size_t %next_left, %left_bytes
  %has_right = icmp ult size_t %next_right, %bytes
  %has_both = and i1 %has_left, %has_right
  br i1 %has_both, label %merge, label %copy_back
copy_back:
  ; What is left of the second half is in its place already.
  %rest = getelementptr i8, ptr %base, size_t %next_left
  %rest_bytes = sub size_t %left_bytes, %next_left
  %end = getelementptr i8, ptr %scratch, size_t %next_merged
  call void @llvm.memcpy.p0.p0.size_t(ptr %end, ptr %rest, size_t %rest_bytes, i1 false)
  call void @llvm.memcpy.p0.p0.size_t(ptr %base, ptr %scratch, size_t %next_right, i1 false)
  br label %done
done:
  ret void
}
