; The functions of BSD and POSIX that call back into the program.

declare void @llvm.va_start.p0(ptr)
declare void @__mayhap_warn(ptr, ptr, i1)

define weak void @err(int %status, ptr %format, ...) {
  %list = alloca [32 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  call void @__mayhap_warn(ptr %format, ptr %list, i1 true)
  call void @__mayhap_exit(int %status)
  unreachable
}

define weak void @errx(int %status, ptr %format, ...) {
  %list = alloca [32 x i8], align 16
  call void @llvm.va_start.p0(ptr %list)
  call void @__mayhap_warn(ptr %format, ptr %list, i1 false)
  call void @__mayhap_exit(int %status)
  unreachable
}

declare ptr @__mayhap_list_directory(ptr, ptr)
declare void @__mayhap_free(ptr)

; The list has every entry at first, and those that %filter keeps move to its front.
define weak int @scandir(ptr %path, ptr %result, ptr %filter, ptr %compare) {
entry:
  %total = alloca size_t
  %list = call ptr @__mayhap_list_directory(ptr %path, ptr %total)
  %has_failed = icmp eq ptr %list, null
  br i1 %has_failed, label %fail, label %next
next:
  %index = phi size_t [ 0, %entry ], [ %following, %step ]
  %kept = phi size_t [ 0, %entry ], [ %now_kept, %step ]
  %place = getelementptr ptr, ptr %list, size_t %index
  %item = load ptr, ptr %place
  %keeps_all = icmp eq ptr %filter, null
  br i1 %keeps_all, label %keep, label %ask
ask:
  %verdict = call int %filter(ptr %item)
  %is_refused = icmp eq int %verdict, 0
  br i1 %is_refused, label %drop, label %keep
drop:
  call void @__mayhap_free(ptr %item)
  br label %step
keep:
  %front = getelementptr ptr, ptr %list, size_t %kept
  store ptr %item, ptr %front
  %more_kept = add size_t %kept, 1
  br label %step
step:
  %now_kept = phi size_t [ %kept, %drop ], [ %more_kept, %keep ]
  %following = add size_t %index, 1
  %count = load size_t, ptr %total
  %has_more = icmp ult size_t %following, %count
  br i1 %has_more, label %next, label %filtered
filtered:
  %is_unsorted = icmp eq ptr %compare, null
  br i1 %is_unsorted, label %done, label %sort
sort:
  call void @__mayhap_sort(ptr %list, size_t %now_kept, size_t 8, ptr %compare, ptr null)
  br label %done
done:
  store ptr %list, ptr %result
  store size_t %now_kept, ptr %total
  %small = load int, ptr %total
  ret int %small
fail:
  ret int -1
}
