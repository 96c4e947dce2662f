#include <atomic>
#include <future>
#include <thread>

#include "app/python/binding.hpp"
#include "common/errors.hpp"
#include "sim/devices.hpp"
#include "sim/scene/scene_file.hpp"

namespace virial::python {
namespace {

/// A daemon thread that is still at work when Python ends would abort the process, so such calls are stopped first.
/// The GIL guards this.
struct Calls {
  int running = 0;
  std::optional<std::thread::id> ending_thread;

  void throw_if_ending() const {
    if (ending_thread.value_or(std::this_thread::get_id()) == std::this_thread::get_id()) return;
    PyErr_SetNone(PyExc_SystemExit);
    throw py::error_already_set();
  }
};

Calls& calls() {
  static Calls of_process;
  return of_process;
}

void end_calls() {
  calls().ending_thread = std::this_thread::get_id();
  while (calls().running > 0) {
    const py::gil_scoped_release release;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

}  // namespace

void interruptibly(const py::object& progress, const std::function<void(const std::stop_token&, const Report&)>& work) {
  calls().throw_if_ending();
  std::atomic<double> share = 0;
  std::stop_source stop;
  std::future<void> done =
      std::async(std::launch::async, [&] { work(stop.get_token(), [&](double now) { share = now; }); });
  ++calls().running;
  const auto is_over = [&] {
    const py::gil_scoped_release release;
    return done.wait_for(std::chrono::milliseconds(50)) == std::future_status::ready;
  };
  try {
    while (!is_over()) {
      calls().throw_if_ending();
      if (PyErr_CheckSignals() != 0) throw py::error_already_set();
      if (!progress.is_none()) progress(share.load());
    }
  } catch (const py::error_already_set&) {
    stop.request_stop();
    while (!is_over()) {
    }
    --calls().running;
    throw;
  }
  --calls().running;
  done.get();
}

}  // namespace virial::python

PYBIND11_MODULE(_core, module) {  // NOLINT
  using namespace virial;
  using namespace virial::python;
  module.attr("version") = VIRIAL_VERSION;
  const auto& error = py::register_exception<Error>(module, "Error", PyExc_RuntimeError);
  py::register_exception<UsageError>(module, "UsageError", py::make_tuple(error, py::handle(PyExc_ValueError)));

  py::class_<Buffer>(module, "Buffer", py::buffer_protocol()).def_buffer([](const Buffer& buffer) {
    std::vector<py::ssize_t> strides{buffer.item_bytes};
    if (buffer.shape.size() > 1) strides = {buffer.item_bytes * buffer.shape[1], buffer.item_bytes};
    return py::buffer_info(const_cast<void*>(buffer.data), buffer.item_bytes, buffer.format, std::ssize(buffer.shape),
                           buffer.shape, strides, buffer.read_only);
  });
  module.def("devices", [] {
    std::map<std::string, std::string> names;
    for (const Device& device : list_devices()) {
      if (device.available()) names[device.id] = device.name;
    }
    return names;
  });
  module.def("scenes", [] {
    py::dict summaries;
    for (const BuiltInScene& scene : built_in_scenes()) summaries[py::str(scene.name)] = scene.description.summary;
    return summaries;
  });
  py::module_::import("atexit").attr("register")(py::cpp_function(end_calls));
  bind_bodies(module);
  bind_session(module);
  bind_device_arrays(module);
}
