; The parts of the C++ runtime that call back into the program, or are data.

; A `type_info` points into one of these, which tells its kind.
@_ZTVN10__cxxabiv117__class_type_infoE = weak constant [3 x ptr] zeroinitializer
@_ZTVN10__cxxabiv120__si_class_type_infoE = weak constant [3 x ptr] zeroinitializer
@_ZTVN10__cxxabiv121__vmi_class_type_infoE = weak constant [3 x ptr] zeroinitializer
@_ZTVN10__cxxabiv123__fundamental_type_infoE = weak constant [3 x ptr] zeroinitializer
@_ZTVN10__cxxabiv119__pointer_type_infoE = weak constant [3 x ptr] zeroinitializer
@_ZTVN10__cxxabiv129__pointer_to_member_type_infoE = weak constant [3 x ptr] zeroinitializer
@_ZTVN10__cxxabiv116__enum_type_infoE = weak constant [3 x ptr] zeroinitializer
@_ZTVN10__cxxabiv117__array_type_infoE = weak constant [3 x ptr] zeroinitializer
@_ZTVN10__cxxabiv120__function_type_infoE = weak constant [3 x ptr] zeroinitializer
@_ZSt7nothrow = weak constant i8 0
@_ZSt19piecewise_construct = weak constant i8 0
@__mayhap_terminate_handler = global ptr @__mayhap_abort

declare void @__mayhap_abort()
declare void @__mayhap_free(ptr)
declare ptr @__mayhap_strdup(ptr)
declare ptr @__mayhap_leave_handler()
declare ptr @__mayhap_release_exception(ptr)
declare ptr @__mayhap_exception_destructor(ptr)
declare void @__cxa_free_exception(ptr)
declare void @_ZdlPv(ptr)

define weak void @__cxa_end_catch() {
  %exception = call ptr @__mayhap_leave_handler()
  call void @__mayhap_drop_exception(ptr %exception)
  ret void
}

define weak void @_ZNSt15__exception_ptr13exception_ptr10_M_releaseEv(ptr %this) {
  %exception = load ptr, ptr %this
  call void @__mayhap_drop_exception(ptr %exception)
  ret void
}

define void @__mayhap_drop_exception(ptr %exception) {
entry:
  %unused = call ptr @__mayhap_release_exception(ptr %exception)
  %is_used = icmp eq ptr %unused, null
  br i1 %is_used, label %done, label %last
last:
  %destructor = call ptr @__mayhap_exception_destructor(ptr %unused)
  %is_trivial = icmp eq ptr %destructor, null
  br i1 %is_trivial, label %free, label %destroy
destroy:
  call void %destructor(ptr %unused)
  br label %free
free:
  call void @__cxa_free_exception(ptr %unused)
  br label %done
done:
  ret void
}

define weak void @_ZSt9terminatev() {
  %handler = load ptr, ptr @__mayhap_terminate_handler
  call void %handler()
  call void @__mayhap_abort()
  unreachable
}

define weak ptr @_ZSt13set_terminatePFvvE(ptr %handler) {
  %old = load ptr, ptr @__mayhap_terminate_handler
  store ptr %handler, ptr @__mayhap_terminate_handler
  ret ptr %old
}

define void @__mayhap_start_exception(ptr %this, ptr %vtable, ptr %message) {
  %functions = getelementptr ptr, ptr %vtable, i32 2
  store ptr %functions, ptr %this
  %copy = call ptr @__mayhap_strdup(ptr %message)
  %field = getelementptr ptr, ptr %this, i32 1
  store ptr %copy, ptr %field
  ret void
}

@_ZTSSt16nested_exception = weak constant [21 x i8] c"St16nested_exception\00"
@_ZTISt16nested_exception = weak constant [2 x ptr] [ptr getelementptr (ptr, ptr @_ZTVN10__cxxabiv117__class_type_infoE, i32 2), ptr @_ZTSSt16nested_exception]
@_ZTVSt16nested_exception = weak constant [4 x ptr] [ptr null, ptr @_ZTISt16nested_exception, ptr @_ZNSt16nested_exceptionD1Ev, ptr null]

define weak void @_ZNSt16nested_exceptionD1Ev(ptr %this) {
  call void @_ZNSt16nested_exceptionD2Ev(ptr %this)
  ret void
}

define weak void @_ZNSt16nested_exceptionD2Ev(ptr %this) {
entry:
  %field = getelementptr ptr, ptr %this, i32 1
  %nested = load ptr, ptr %field
  %is_empty = icmp eq ptr %nested, null
  br i1 %is_empty, label %done, label %drop
drop:
  call void @__mayhap_drop_exception(ptr %nested)
  br label %done
done:
  ret void
}

; `std::call_once` passes its callable to `pthread_once` in these.
@_ZSt15__once_callable = weak thread_local global ptr null
@_ZSt11__once_call = weak thread_local global ptr null

define weak void @__once_proxy() {
  %call = load ptr, ptr @_ZSt11__once_call
  call void %call()
  ret void
}
