; The rings of `std::list`. A node starts with a pointer to the next, and one to the previous.

define void @__mayhap_join(ptr %first, ptr %second) {
  store ptr %second, ptr %first
  %back = getelementptr ptr, ptr %second, i32 1
  store ptr %first, ptr %back
  ret void
}

define ptr @__mayhap_previous(ptr %node) {
  %back = getelementptr ptr, ptr %node, i32 1
  %previous = load ptr, ptr %back
  ret ptr %previous
}

define weak void @_ZNSt8__detail15_List_node_base7_M_hookEPS0_(ptr %node, ptr %position) {
  %previous = call ptr @__mayhap_previous(ptr %position)
  call void @__mayhap_join(ptr %previous, ptr %node)
  call void @__mayhap_join(ptr %node, ptr %position)
  ret void
}

define weak void @_ZNSt8__detail15_List_node_base9_M_unhookEv(ptr %node) {
  %previous = call ptr @__mayhap_previous(ptr %node)
  %next = load ptr, ptr %node
  call void @__mayhap_join(ptr %previous, ptr %next)
  ret void
}

define weak void @_ZNSt8__detail15_List_node_base11_M_transferEPS0_S1_(ptr %position, ptr %first, ptr %end) {
entry:
  %is_in_place = icmp eq ptr %position, %end
  %is_empty = icmp eq ptr %first, %end
  %stays = or i1 %is_in_place, %is_empty
  br i1 %stays, label %done, label %move
move:
  %before = call ptr @__mayhap_previous(ptr %first)
  %last = call ptr @__mayhap_previous(ptr %end)
  %previous = call ptr @__mayhap_previous(ptr %position)
  call void @__mayhap_join(ptr %before, ptr %end)
  call void @__mayhap_join(ptr %previous, ptr %first)
  call void @__mayhap_join(ptr %last, ptr %position)
  br label %done
done:
  ret void
}

define weak void @_ZNSt8__detail15_List_node_base4swapERS0_S1_(ptr %left, ptr %right) {
  ; Each head leaves its ring and joins the other's, and a spare node keeps the place meanwhile.
  %spare = alloca [2 x ptr]
  call void @__mayhap_take_place(ptr %spare, ptr %left)
  call void @__mayhap_take_place(ptr %left, ptr %right)
  call void @__mayhap_take_place(ptr %right, ptr %spare)
  ret void
}

define void @__mayhap_take_place(ptr %new, ptr %old) {
  call void @_ZNSt8__detail15_List_node_base7_M_hookEPS0_(ptr %new, ptr %old)
  call void @_ZNSt8__detail15_List_node_base9_M_unhookEv(ptr %old)
  ret void
}

define weak void @_ZNSt8__detail15_List_node_base10_M_reverseEv(ptr %head) {
entry:
  br label %turn
turn:
  %node = phi ptr [ %head, %entry ], [ %next, %turn ]
  %back = getelementptr ptr, ptr %node, i32 1
  %next = load ptr, ptr %node
  %previous = load ptr, ptr %back
  store ptr %previous, ptr %node
  store ptr %next, ptr %back
  %is_round = icmp eq ptr %next, %head
  br i1 %is_round, label %done, label %turn
done:
  ret void
}
