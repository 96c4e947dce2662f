#include <malloc.h>

#include <cstdio>

#include "app/command_line.hpp"
#include "app/mpi/mpi_network.hpp"

int main(int argc, char** argv) {
  // Each step makes and frees its messages, whose pages had best stay with the process.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  virial::app::MpiNetwork network;
  const virial::Ranks ranks = network.ranks();
  // The first rank speaks for all. The descriptors stay open, for a crash's report.
  if (!ranks.is_first()) stdout = stderr = std::fopen("/dev/null", "we");
  return virial::app::run_command_line(argc, argv, ranks);
}
