
; What `threads.h` has that POSIX has with other types or other errors.

declare int @__mayhap_try_lock(ptr)
declare int @__mayhap_timed_lock(ptr, ptr)
declare int @__mayhap_key_create(ptr, ptr)

; From an `errno` to `thrd_success`, `thrd_busy`, `thrd_timedout` or `thrd_error`.
define int @__mayhap_c11_status(int %error) {
entry:
  switch int %error, label %other [ int 0, label %success
                                    int 16, label %busy
                                    int 110, label %timed_out ]
success:
  ret int 0
busy:
  ret int 1
timed_out:
  ret int 4
other:
  ret int 2
}

define weak int @thrd_create(ptr %thread, ptr %routine, ptr %argument) {
  call void @__mayhap_spawn(ptr %thread, ptr null, ptr %routine, ptr %argument, ptr @__mayhap_run_c11_thread)
  ret int 0
}

define void @__mayhap_run_c11_thread() {
  %routine = call ptr @__mayhap_thread_routine()
  %argument = call ptr @__mayhap_thread_argument()
  %status = call int %routine(ptr %argument)
  call void @thrd_exit(int %status)
  unreachable
}

define weak void @thrd_exit(int %status) {
  %result = inttoptr int %status to ptr
  call void @__mayhap_exit_thread(ptr %result)
  unreachable
}

define weak int @thrd_join(size_t %thread, ptr %target) {
entry:
  %slot = alloca ptr
  %error = call int @__mayhap_join_thread(size_t %thread, ptr %slot)
  %has_joined = icmp eq int %error, 0
  %is_wanted = icmp ne ptr %target, null
  %stores = and i1 %has_joined, %is_wanted
  br i1 %stores, label %store, label %done
store:
  %result = load ptr, ptr %slot
  %number = ptrtoint ptr %result to int ; It was one.
  store int %number, ptr %target
  br label %done
done:
  %status = call int @__mayhap_c11_status(int %error)
  ret int %status
}

define weak int @thrd_detach(size_t %thread) {
  %error = call int @__mayhap_detach(size_t %thread)
  ret int %error
}

define weak int @mtx_trylock(ptr %mutex) {
  %error = call int @__mayhap_try_lock(ptr %mutex)
  %status = call int @__mayhap_c11_status(int %error)
  ret int %status
}

define weak int @mtx_timedlock(ptr %mutex, ptr %deadline) {
  %error = call int @__mayhap_timed_lock(ptr %mutex, ptr %deadline)
  %status = call int @__mayhap_c11_status(int %error)
  ret int %status
}

define weak int @cnd_wait(ptr %condition, ptr %mutex) {
  %status = call int @cnd_timedwait(ptr %condition, ptr %mutex, ptr null)
  ret int %status
}

define weak int @cnd_timedwait(ptr %condition, ptr %mutex, ptr %deadline) {
  %error = call int @__mayhap_wait(ptr %condition, ptr %mutex, ptr %deadline)
  %status = call int @__mayhap_c11_status(int %error)
  ret int %status
}

define weak int @tss_create(ptr %key, ptr %destructor) {
  %error = call int @__mayhap_key_create(ptr %key, ptr %destructor)
  ret int %error
}

define weak void @call_once(ptr %flag, ptr %routine) {
  call void @__mayhap_once(ptr %flag, ptr %routine)
  ret void
}
