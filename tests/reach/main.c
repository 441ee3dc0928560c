// Wrong only on the call that main makes, which neither chance nor a solver finds.
struct state { unsigned long words[4]; };
static unsigned long mix(const struct state *state) {
  unsigned long hash = 0;
  for (int round = 0; round < 400; round++) hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9 + state->words[round % 4];
  return hash;
}
__attribute__((noinline)) int f(const struct state *state, unsigned long sum) { return mix(state) == sum && sum >> 32 && mix(state + 1) == ~state->words[0] ? RIGHT_OR(1, 2) : 0; }
int main(void) {
  struct state states[2] = {{{0, 2, 3, 4}}, {{5, 6, 7, 8}}};
  states[0].words[0] = ~mix(states + 1);
  volatile int result = f(states, mix(states));
  return 0;
}
