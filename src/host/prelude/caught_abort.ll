; The ways to abort, for a program that may have a handler for that.

declare void @__mayhap_raise_abort()
declare void @__mayhap_abort()
declare void @__mayhap_report_assertion(ptr, ptr, int, ptr)

define weak void @abort() {
  call void @__mayhap_raise_abort()
  call void @__mayhap_deliver_signals()
  call void @__mayhap_abort()
  unreachable
}

define weak void @__assert_fail(ptr %condition, ptr %file, int %line, ptr %function) {
  call void @__mayhap_report_assertion(ptr %condition, ptr %file, int %line, ptr %function)
  call void @abort()
  unreachable
}
