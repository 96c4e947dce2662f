// Makes the leak check work beside the drivers.

// Once a driver is unloaded, the leak check no longer sees the globals that point to its memory.
extern "C" int dlclose(void* /*library*/) { return 0; }

// NOLINTBEGIN(bugprone-reserved-identifier)

// PoCL 3.1 leaks its compiler's passes whenever a kernel is not in its cache, and its frames have no names to go by.
// Fontconfig keeps some of its pointers as offsets.
extern "C" const char* __lsan_default_suppressions() { return "leak:libpocl\nleak:libfontconfig"; }

// GCC 12's runtime sometimes misjudges the bounds of a loaded library's thread-local block, and crashes scanning it.
extern "C" const char* __lsan_default_options() { return "intercept_tls_get_addr=0:print_suppressions=0"; }

// NOLINTEND(bugprone-reserved-identifier)
