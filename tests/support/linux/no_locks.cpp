// Preloaded, it makes every file system seem like an NFS without its lock daemon.

#include <cerrno>

extern "C" __attribute__((visibility("default"))) int flock(int /*file*/, int /*operation*/) {
  errno = ENOLCK;
  return -1;
}
