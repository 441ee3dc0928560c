; why: Windows' pads execute, on exceptions from unknown code and on those that the program throws.

target triple = "x86_64-pc-windows-msvc"

@int = external global i8
@long = external global i8
@as_int = constant { i32, ptr, i32, i32, i32, i32, ptr } { i32 1, ptr @int, i32 0, i32 -1, i32 0, i32 4, ptr null }
@int_types = constant { i32, [1 x ptr] } { i32 1, [1 x ptr] [ptr @as_int] }
@int_info = constant { i32, ptr, ptr, ptr } { i32 0, ptr null, ptr null, ptr @int_types }
@undone = global i32 0

declare i32 @__CxxFrameHandler3(...)
declare void @_CxxThrowException(ptr, ptr)
declare void @risky()
declare void @note(i32)

define void @throw_and_undo() personality ptr @__CxxFrameHandler3 {
entry:
  %object = alloca i32
  store i32 40, ptr %object
  invoke void @_CxxThrowException(ptr %object, ptr @int_info) to label %never unwind label %undo
undo:
  %pad = cleanuppad within none []
  store i32 2, ptr @undone
  cleanupret from %pad unwind to caller
never:
  unreachable
}

; It passes the handler for another type, is caught and thrown again, and is then caught by reference.
; check: outcomes --function thrown_twice => i32 42
define i32 @thrown_twice() personality ptr @__CxxFrameHandler3 {
entry:
  %reference = alloca ptr
  invoke void @throw_and_undo() to label %never unwind label %inner
inner:
  %first = catchswitch within none [label %other, label %all] unwind label %outer
other:
  %wrong = catchpad within %first [ptr @long, i32 0, ptr null]
  catchret from %wrong to label %never
all:
  %any = catchpad within %first [ptr null, i32 64, ptr null]
  invoke void @_CxxThrowException(ptr null, ptr null) [ "funclet"(token %any) ] to label %nor_here unwind label %outer
outer:
  %second = catchswitch within none [label %own] unwind to caller
own:
  %right = catchpad within %second [ptr @int, i32 8, ptr %reference]
  %object = load ptr, ptr %reference
  %value = load i32, ptr %object
  catchret from %right to label %done
done:
  %more = load i32, ptr @undone
  %r = add i32 %value, %more
  ret i32 %r
never:
  unreachable
nor_here:
  unreachable
}

; check: compare --src-fn catches --tgt-fn catches_alike => refines
; check: compare --src-fn catches --tgt-fn catches_another_type => counterexample
; check: compare --src-fn catches --tgt-fn catches_everything => counterexample
; check: compare --src-fn catches --tgt-fn forgets_the_object => counterexample
; check: compare --src-fn catches --tgt-fn drops_the_bundle => counterexample
define void @catches() personality ptr @__CxxFrameHandler3 {
entry:
  %caught = alloca i32
  store i32 0, ptr %caught
  invoke void @risky() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr @int, i32 0, ptr %caught]
  %value = load i32, ptr %caught
  call void @note(i32 %value) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}

define void @catches_alike() personality ptr @__CxxFrameHandler3 {
entry:
  %caught = alloca i32
  store i32 0, ptr %caught
  invoke void @risky() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr @int, i32 0, ptr %caught]
  %value = load i32, ptr %caught
  %same = add i32 %value, 0
  call void @note(i32 %same) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}

define void @catches_another_type() personality ptr @__CxxFrameHandler3 {
entry:
  %caught = alloca i32
  store i32 0, ptr %caught
  invoke void @risky() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr @long, i32 0, ptr %caught]
  %value = load i32, ptr %caught
  call void @note(i32 %value) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}

define void @catches_everything() personality ptr @__CxxFrameHandler3 {
entry:
  %caught = alloca i32
  store i32 0, ptr %caught
  invoke void @risky() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr null, i32 64, ptr null]
  %value = load i32, ptr %caught
  call void @note(i32 %value) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}

define void @forgets_the_object() personality ptr @__CxxFrameHandler3 {
entry:
  %caught = alloca i32
  store i32 0, ptr %caught
  invoke void @risky() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr @int, i32 0, ptr %caught]
  %value = load i32, ptr %caught
  call void @note(i32 0) [ "funclet"(token %pad) ]
  catchret from %pad to label %done
done:
  ret void
}

define void @drops_the_bundle() personality ptr @__CxxFrameHandler3 {
entry:
  %caught = alloca i32
  store i32 0, ptr %caught
  invoke void @risky() to label %done unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %handler] unwind to caller
handler:
  %pad = catchpad within %switch [ptr @int, i32 0, ptr %caught]
  %value = load i32, ptr %caught
  call void @note(i32 %value)
  catchret from %pad to label %done
done:
  ret void
}

; check: outcomes --function calls_in_cleanup --arg true => i32 2
; check: outcomes --function calls_in_cleanup --arg false => ub(funclet-mismatch)
define i32 @calls_in_cleanup(i1 %names_pad) personality ptr @__CxxFrameHandler3 {
entry:
  invoke void @throw_and_undo() to label %done unwind label %undo
undo:
  %pad = cleanuppad within none []
  br i1 %names_pad, label %named, label %unnamed
named:
  call i32 @thrown_twice() [ "funclet"(token %pad) ]
  cleanupret from %pad unwind label %dispatch
unnamed:
  call i32 @thrown_twice()
  cleanupret from %pad unwind label %dispatch
dispatch:
  %switch = catchswitch within none [label %all] unwind to caller
all:
  %any = catchpad within %switch [ptr null, i32 64, ptr null]
  catchret from %any to label %done
done:
  %r = load i32, ptr @undone
  ret i32 %r
}
