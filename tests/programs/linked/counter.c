int counter = 5;
const char *const names[] = {"zero", "one"};

static int own(void) { return 2; }
const char *greeting(void) { return "strong"; }
__attribute__((constructor)) static void start(void) { counter += 10; }

int bump(void) { return counter += own(); }
