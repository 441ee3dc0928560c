
; What libstdc++ keeps out of its headers for `std::thread`, `std::condition_variable` and `std::future`.

@_ZTSNSt6thread6_StateE = weak constant [19 x i8] c"NSt6thread6_StateE\00"
@_ZTINSt6thread6_StateE = weak constant [2 x ptr] [ptr getelementptr (ptr, ptr @_ZTVN10__cxxabiv117__class_type_infoE, i32 2), ptr @_ZTSNSt6thread6_StateE]

define weak void @_ZNSt6thread6_StateD2Ev(ptr %this) {
  ret void
}

; It takes the state out of a `unique_ptr`.
define weak void @_ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE(ptr %this, ptr %owner, ptr %unused) {
  %state = load ptr, ptr %owner
  store ptr null, ptr %owner
  call void @__mayhap_spawn(ptr %this, ptr null, ptr null, ptr %state, ptr @__mayhap_run_cxx_thread)
  ret void
}

; The virtual functions of the state are two destructors and `_M_run`.
define void @__mayhap_run_cxx_thread() {
  %state = call ptr @__mayhap_thread_argument()
  %functions = load ptr, ptr %state
  %third = getelementptr ptr, ptr %functions, i32 2
  %run = load ptr, ptr %third
  call void %run(ptr %state)
  %second = getelementptr ptr, ptr %functions, i32 1
  %delete = load ptr, ptr %second
  call void %delete(ptr %state)
  call void @__mayhap_exit_thread(ptr null)
  unreachable
}

declare void @_ZSt20__throw_system_errori(int)

; It empties the `std::thread`, and throws if that was empty.
define size_t @__mayhap_take_thread(ptr %this) {
entry:
  %thread = load size_t, ptr %this
  %is_empty = icmp eq size_t %thread, 0
  br i1 %is_empty, label %throw, label %take
take:
  store size_t 0, ptr %this
  ret size_t %thread
throw:
  call void @_ZSt20__throw_system_errori(int 22)
  unreachable
}

; A pointer to a member function with an odd address would be taken for a virtual one.
define weak void @_ZNSt6thread4joinEv(ptr %this) align 2 {
entry:
  %thread = call size_t @__mayhap_take_thread(ptr %this)
  %error = call int @__mayhap_join_thread(size_t %thread, ptr null)
  %has_joined = icmp eq int %error, 0
  br i1 %has_joined, label %done, label %throw
done:
  ret void
throw:
  call void @_ZSt20__throw_system_errori(int %error)
  unreachable
}

define weak void @_ZNSt6thread6detachEv(ptr %this) align 2 {
  %thread = call size_t @__mayhap_take_thread(ptr %this)
  call int @__mayhap_detach(size_t %thread)
  ret void
}

define weak int @_ZNSt6thread20hardware_concurrencyEv() {
  ret int 1
}

define weak void @_ZNSt18condition_variable4waitERSt11unique_lockISt5mutexE(ptr %this, ptr %lock) {
  %mutex = load ptr, ptr %lock
  call int @__mayhap_wait(ptr %this, ptr %mutex, ptr null)
  ret void
}

@_ZTSNSt13__future_base12_Result_baseE = weak constant [34 x i8] c"NSt13__future_base12_Result_baseE\00"
@_ZTINSt13__future_base12_Result_baseE = weak constant [2 x ptr] [ptr getelementptr (ptr, ptr @_ZTVN10__cxxabiv117__class_type_infoE, i32 2), ptr @_ZTSNSt13__future_base12_Result_baseE]

; Like a `nested_exception`, a result has an `exception_ptr` after the pointer to its virtual functions.
define weak void @_ZNSt13__future_base12_Result_baseC2Ev(ptr %this) {
  %error = getelementptr ptr, ptr %this, i32 1
  store ptr null, ptr %error
  ret void
}

define weak void @_ZNSt13__future_base12_Result_baseD2Ev(ptr %this) {
  call void @_ZNSt16nested_exceptionD2Ev(ptr %this)
  ret void
}
