%opaque = type opaque

@far = addrspace(1) global i8 0
@near = global ptr @far ; error types: address space 1
@shared = common global i8 1 ; error types: start as zero
@cycle = alias i8, ptr @cycle ; error types: without a cycle

declare internal void @hidden() ; error types: cannot have `internal` linkage
declare void @promise(i8 nonnull) ; error types: must be a pointer
declare void @misplaced(ptr noreturn) ; error types: does not apply to a parameter
declare void @torn(ptr readonly writeonly) ; error types: exclude each other
declare void @narrow(i8 range(i16 0, 2)) ; error types: of that width
declare void @variadic(i8, ...)

define i8 @values(i8 %x, float %f, <2 x i8> %v, { i8, i1 } %s) {
  %a = add i16 %x, 1 ; error types: has type `i8`, but is used as `i16`
  %b = add float %f, %f ; error types: must be integers
  %c = fcmp oeq i8 %x, %x ; error types: must be floating-point
  %d = trunc i8 %x to i8 ; error types: cannot turn `i8` into `i8`
  %e = bitcast <2 x i8> %v to float ; error types: cannot turn
  %g = select i8 %x, i8 1, i8 2 ; error types: the condition
  %h = select nnan i1 true, i8 1, i8 2 ; error types: fast-math
  %i = shufflevector <2 x i8> %v, <2 x i8> %v, <1 x i32> <i32 4> ; error types: selects lanes
  %j = extractvalue { i8, i1 } %s, 2 ; error types: these indices
  %k = insertelement <2 x i8> %v, i16 0, i32 0 ; error types: the element must be `i8`
  %l = add i8 %x, ptrtoint (i8 0 to i8) ; error types: cannot turn
  ret i16 0 ; error types: must be `i8`, not `i16`
}

define void @memory(ptr %p, i32 %n) {
  %a = load %opaque, ptr %p ; error types: a type with a size
  store i8 0, i32 %n ; error types: must be a pointer
  %b = getelementptr { i8 }, ptr %p, i32 0, i32 %n ; error types: names a field
  %c = load atomic i8, ptr %p release, align 1 ; error types: `release` is not allowed
  %d = atomicrmw fadd ptr %p, i32 1 monotonic ; error types: floating-point
  %e = load i8, ptr %p, !range !{i16 0, i16 2} ; error types: `!range`
  switch i32 %n, label %end [ i32 1, label %end i32 1, label %end ] ; error types: occurs twice
end:
  ret void
}

define void @calls(i8 %x, i1 %c, ptr %p) {
  call void (i8, ...) @variadic() ; error types: passes 0
  call void (i8, ...) @variadic(i16 0) ; error types: an argument must be `i8`
  call void @variadic(float 1.0)
  %a = call i8 @llvm.umax.i8(i8 %x) ; error types: cannot have the type
  %b = call i8 @llvm.abs.i8(i8 %x, i1 %c) ; error types: must be a literal
  %d = call i8 @llvm.bswap.i8(i8 %x) ; error types: cannot have the type
  call void @llvm.lifetime.start.p0(ptr %p) ; error types: must name an `alloca`
  ret void
}
