#include "app/mpi/mpi_network.hpp"

#include <mpi.h>

#include <csignal>

namespace virial::app {
namespace {

/// MPI counts in ints.
template <class T>
void in_pieces(std::span<T> values, const auto& handle) {
  constexpr std::size_t kPiece = (std::size_t{1} << 30U) / sizeof(T);
  for (std::size_t first = 0; first < values.size(); first += kPiece)
    handle(&values[first], static_cast<int>(std::min(kPiece, values.size() - first)));
}

std::pair<unsigned, unsigned> place_in(MPI_Comm group) {
  int own = 0;
  int count = 0;
  MPI_Comm_rank(group, &own);
  MPI_Comm_size(group, &count);
  return {own, count};
}

}  // namespace

// The threads that MPI starts must not take the signals that ask a run to save.
MpiNetwork::MpiNetwork() {
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  sigdelset(&all, SIGCHLD);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

MpiNetwork::~MpiNetwork() { MPI_Finalize(); }

Ranks MpiNetwork::ranks() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  const auto [own, count] = place_in(MPI_COMM_WORLD);
  const auto [own_on_machine, count_on_machine] = place_in(machine);
  MPI_Comm_free(&machine);
  return {this, own, count, own_on_machine, count_on_machine};
}

void MpiNetwork::swap_numbers(std::span<const std::int64_t> out, std::span<std::int64_t> in) {
  MPI_Alltoall(out.data(), 1, MPI_INT64_T, in.data(), 1, MPI_INT64_T, MPI_COMM_WORLD);
}

void MpiNetwork::swap_bytes(std::span<const std::span<const std::byte>> out, std::span<const std::span<std::byte>> in) {
  std::vector<MPI_Request> requests;
  for (int rank = 0; rank < std::ssize(in); ++rank) {
    in_pieces(in[rank], [&](std::byte* bytes, int count) {
      MPI_Irecv(bytes, count, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &requests.emplace_back());
    });
  }
  for (int rank = 0; rank < std::ssize(out); ++rank) {
    in_pieces(out[rank], [&](const std::byte* bytes, int count) {
      MPI_Isend(bytes, count, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &requests.emplace_back());
    });
  }
  MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void MpiNetwork::add_up(std::span<std::uint64_t> words) {
  in_pieces(words, [](std::uint64_t* piece, int count) {
    MPI_Allreduce(MPI_IN_PLACE, piece, count, MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD);
  });
}

}  // namespace virial::app
