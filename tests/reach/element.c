// Wrong at element 300.
void f(int *array, int count) { for (int i = 0; i < count; i++) array[i] += RIGHT_OR(1, 1 + (i == 300)); }
