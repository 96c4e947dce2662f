// Keeps the drivers' own memory out of the leak check.

// Once a driver is unloaded, the leak check no longer sees the globals that point to its memory.
extern "C" int dlclose(void* /*library*/) { return 0; }

// PoCL 3.1 leaks its compiler's passes whenever a kernel is not in its cache, and its frames have no names to go by.
// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" const char* __lsan_default_suppressions() { return "leak:libpocl"; }
extern "C" const char* __lsan_default_options() { return "print_suppressions=0"; }
// NOLINTEND(bugprone-reserved-identifier)
