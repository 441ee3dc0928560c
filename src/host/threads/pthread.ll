
; The parts of POSIX threads that call back into the program, or take several steps.

declare void @__mayhap_spawn(ptr, ptr, ptr, ptr, ptr)
declare ptr @__mayhap_thread_routine()
declare ptr @__mayhap_thread_argument()
declare i1 @__mayhap_next_destructor(ptr)
declare void @__mayhap_finish_thread(ptr)
declare int @__mayhap_join_thread(size_t, ptr)
declare int @__mayhap_detach(size_t)
declare int @__mayhap_lock(ptr)
declare int @__mayhap_join_queue(ptr, ptr)
declare int @__mayhap_await_signal(ptr, ptr)
declare int @__mayhap_begin_once(ptr)
declare void @__mayhap_end_once(ptr)
declare void @__mayhap_abort_once(ptr)

define weak int @pthread_create(ptr %thread, ptr %attributes, ptr %routine, ptr %argument) {
  call void @__mayhap_spawn(ptr %thread, ptr %attributes, ptr %routine, ptr %argument, ptr @__mayhap_run_pthread)
  ret int 0
}

define void @__mayhap_run_pthread() {
  %routine = call ptr @__mayhap_thread_routine()
  %argument = call ptr @__mayhap_thread_argument()
  %result = call ptr %routine(ptr %argument)
  call void @__mayhap_exit_thread(ptr %result)
  unreachable
}

define weak void @pthread_exit(ptr %result) {
  call void @__mayhap_exit_thread(ptr %result)
  unreachable
}

define void @__mayhap_exit_thread(ptr %result) {
entry:
  %pair = alloca [2 x ptr]
  br label %next
next:
  %is_left = call i1 @__mayhap_next_destructor(ptr %pair)
  br i1 %is_left, label %destroy, label %done
destroy:
  %destructor = load ptr, ptr %pair
  %second = getelementptr ptr, ptr %pair, i32 1
  %argument = load ptr, ptr %second
  call void %destructor(ptr %argument)
  br label %next
done:
  call void @__mayhap_finish_thread(ptr %result)
  unreachable
}

define weak int @pthread_cond_wait(ptr %condition, ptr %mutex) {
  %error = call int @__mayhap_wait(ptr %condition, ptr %mutex, ptr null)
  ret int %error
}

define weak int @pthread_cond_timedwait(ptr %condition, ptr %mutex, ptr %deadline) {
  %error = call int @__mayhap_wait(ptr %condition, ptr %mutex, ptr %deadline)
  ret int %error
}

define weak int @pthread_cond_clockwait(ptr %condition, ptr %mutex, int %clock, ptr %deadline) {
  %error = call int @__mayhap_wait(ptr %condition, ptr %mutex, ptr %deadline)
  ret int %error
}

define int @__mayhap_wait(ptr %condition, ptr %mutex, ptr %deadline) {
entry:
  %refusal = call int @__mayhap_join_queue(ptr %condition, ptr %mutex)
  %has_joined = icmp eq int %refusal, 0
  br i1 %has_joined, label %wait, label %refused
wait:
  %error = call int @__mayhap_await_signal(ptr %condition, ptr %deadline)
  call int @__mayhap_lock(ptr %mutex)
  ret int %error
refused:
  ret int %refusal
}

define weak int @pthread_once(ptr %flag, ptr %routine) {
  call void @__mayhap_once(ptr %flag, ptr %routine)
  ret int 0
}

define void @__mayhap_once(ptr %flag, ptr %routine) personality ptr null {
entry:
  %turn = call int @__mayhap_begin_once(ptr %flag)
  %is_first = icmp ne int %turn, 0
  br i1 %is_first, label %call, label %done
call:
  invoke void %routine() to label %end unwind label %abort
end:
  call void @__mayhap_end_once(ptr %flag)
  br label %done
done:
  ret void
abort:
  %exception = landingpad { ptr, i32 } cleanup
  call void @__mayhap_abort_once(ptr %flag)
  resume { ptr, i32 } %exception
}
