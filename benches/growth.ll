; Each function does %count of one thing.

declare ptr @malloc(i64)
declare void @free(ptr)

define void @steps(i64 %count) {
entry:
  br label %loop
loop:
  %done = phi i64 [ 0, %entry ], [ %next, %loop ]
  %next = add nuw i64 %done, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %end
end:
  ret void
}

define void @allocate(i64 %count, i64 %size, i1 %frees) {
entry:
  br label %loop
loop:
  %done = phi i64 [ 0, %entry ], [ %next, %loop ]
  %object = call ptr @malloc(i64 %size)
  store i64 %done, ptr %object
  %freed = select i1 %frees, ptr %object, ptr null
  call void @free(ptr %freed)
  %next = add nuw i64 %done, 1
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %end
end:
  ret void
}

define void @allocations(i64 %count) {
  call void @allocate(i64 %count, i64 1000, i1 true)
  ret void
}

define void @objects(i64 %count) {
  call void @allocate(i64 %count, i64 16, i1 false)
  ret void
}

define void @descend(ptr noalias captures(none) %next, i64 %count) memory(argmem: readwrite) {
  store i8 1, ptr %next
  %is_last = icmp eq i64 %count, 1
  br i1 %is_last, label %end, label %deeper
deeper:
  %after = getelementptr inbounds i8, ptr %next, i64 1
  %rest = sub i64 %count, 1
  call void @descend(ptr %after, i64 %rest)
  br label %end
end:
  ret void
}

define void @depth(i64 %count) {
  %marks = call ptr @malloc(i64 %count)
  call void @descend(ptr %marks, i64 %count)
  ret void
}

define void @fill(ptr noalias %array, i64 %count) {
entry:
  br label %loop
loop:
  %done = phi i64 [ 0, %entry ], [ %next, %loop ]
  %element = getelementptr inbounds i8, ptr %array, i64 %done
  store i64 %done, ptr %element
  %read = load i64, ptr %element
  %next = add nuw i64 %read, 8
  %again = icmp ult i64 %next, %count
  br i1 %again, label %loop, label %end
end:
  ret void
}

define void @array(i64 %count) {
  %array = call ptr @malloc(i64 %count)
  call void @fill(ptr %array, i64 %count)
  ret void
}
