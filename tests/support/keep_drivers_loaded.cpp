// Once a driver is unloaded, the leak check no longer sees the globals that point to its memory.
extern "C" int dlclose(void* /*library*/) { return 0; }
