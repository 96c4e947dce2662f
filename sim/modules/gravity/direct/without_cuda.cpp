// Takes the place of cuda_sums.cu in a build without nvcc.

#include "common/errors.hpp"
#include "sim/modules/gravity/direct/pair_sums.hpp"

namespace virial::cuda {

std::unique_ptr<PairSums> make_pair_sums(Context& /*context*/, unsigned /*count*/, Precision /*precision*/,
                                         bool /*is_far*/) {
  throw Error("this build has no CUDA");
}

}  // namespace virial::cuda
