; The functions after which a signal may be waiting, and the call of its handler.

declare int @__mayhap_raise(int)
declare int @__mayhap_kill(int, int)
declare int @__mayhap_block_signals(int, ptr, ptr)
declare i32 @__mayhap_enter_handler(ptr, ptr, ptr)
declare void @__mayhap_leave_signal_handler(ptr)

define weak int @raise(int %signal) {
  %result = call int @__mayhap_raise(int %signal)
  call void @__mayhap_deliver_signals()
  ret int %result
}

define weak int @kill(int %process, int %signal) {
  %result = call int @__mayhap_kill(int %process, int %signal)
  call void @__mayhap_deliver_signals()
  ret int %result
}

define weak int @sigprocmask(int %how, ptr %set, ptr %old) {
  %result = call int @__mayhap_block_signals(int %how, ptr %set, ptr %old)
  call void @__mayhap_deliver_signals()
  ret int %result
}

define void @__mayhap_deliver_signals() {
entry:
  %handler = alloca ptr
  %information = alloca [128 x i8], align 8
  %blocked = alloca i64
  ; It has room for a `ucontext_t`.
  %context = alloca [576 x i64], align 16
  br label %next
next:
  %parameters = call i32 @__mayhap_enter_handler(ptr %handler, ptr %information, ptr %blocked)
  %function = load ptr, ptr %handler
  %signal = load int, ptr %information
  switch i32 %parameters, label %done [ i32 1, label %plain
                                        i32 3, label %informed ]
plain:
  call void %function(int %signal)
  br label %leave
informed:
  store [576 x i64] zeroinitializer, ptr %context
  call void %function(int %signal, ptr %information, ptr %context)
  br label %leave
leave:
  call void @__mayhap_leave_signal_handler(ptr %blocked)
  br label %next
done:
  ret void
}
