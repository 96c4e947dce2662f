#include "common/os/drivers.hpp"

namespace virial::os {

void fail_for_lack_of(const char* function) { throw DeviceFailure(std::string("the GPU's driver lacks ") + function); }

}  // namespace virial::os
