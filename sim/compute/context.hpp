// What a device offers: memory, copies, kernels, a scan and a sort. All work is queued in order.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string_view>
#include <utility>
#include <vector>

#include "sim/compute/kernel_code.hpp"
#include "sim/core/device.hpp"
#include "sim/core/profile.hpp"

namespace virial {

class Context;

template <class T>
constexpr T divide_up(T count, std::type_identity_t<T> size) {
  return (count + size - 1) / size;
}

/// Memory on a device. Its address means something only to that device's kernels, and may not be moved along.
template <class T>
class Array {
 public:
  Array() = default;
  Array(Context& context, std::size_t size);
  Array(Array&& other) noexcept { swap(other); }
  Array& operator=(Array other) noexcept {
    swap(other);
    return *this;
  }
  ~Array();

  /// Makes room for `size` items, with some to spare so that slow growth seldom allocates. Growing loses the contents.
  void fit(Context& context, std::size_t size) {
    if (size <= size_) return;
    *this = {};
    *this = Array(context, size + size / 16);
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] std::size_t size() const { return size_; }

 private:
  void swap(Array& other) noexcept {
    std::swap(context_, other.context_);
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
  }

  Context* context_ = nullptr;
  T* data_ = nullptr;
  std::size_t size_ = 0;
};

/// How many items to run, and how many of them are worth waking a CPU thread for.
struct Items {
  Items(std::size_t items, unsigned least = 4096) : count(static_cast<unsigned>(items)), grain(least) {}

  unsigned count;
  unsigned grain;
};

class Context {
 public:
  explicit Context(Device device) : device_(std::move(device)) {}
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;
  virtual ~Context() = default;

  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] std::size_t bytes_in_use() const { return bytes_in_use_; }
  /// Multiprocessors, compute units or threads.
  [[nodiscard]] virtual unsigned units() const = 0;

  /// An Array stands for its address, and a tuple for its members.
  template <auto OnCpu, class Signature, class... Arguments>
  void run(const Kernel<OnCpu, Signature>& kernel, Items items, const Arguments&... arguments) {
    if (items.count == 0) return;
    announce(kernel.code->name);
    typename Kernel<OnCpu, Signature>::Values values = std::tuple_cat(std::tuple(items.count), as_tuple(arguments)...);
    const auto with_values = [&](auto&... value) {
      std::array<void*, sizeof...(value)> places{&value...};
      const std::array sizes{sizeof(value)...};  // NOLINT(bugprone-sizeof-expression): some are addresses
      launch({*kernel.code, items, places, sizes, kernel.run_on_cpu, &values});
    };
    std::apply(with_values, values);
  }

  /// Calls `queue(first, count)` for slices of `items`. Between them the pass can be stopped, and drawing gets its
  /// turn.
  void in_slices(std::uint64_t items, unsigned slice, const std::stop_token& stop,
                 const std::function<void(std::uint64_t, unsigned)>& queue);

  /// Both wait. `first` counts on the device.
  template <class T>
  void upload(T* to, const T* from, std::size_t count, std::size_t first = 0) {
    announce("upload");
    if (count > 0) write(to, first * sizeof(T), from, count * sizeof(T));
  }
  template <class T>
  void download(T* to, const T* from, std::size_t count, std::size_t first = 0) {
    announce("download");
    if (count > 0) read(to, from, first * sizeof(T), count * sizeof(T));
  }
  template <class T>
  T download(const T* from, std::size_t index = 0) {
    T value;
    download(&value, from, 1, index);
    return value;
  }

  template <class T>
  Array<T> uploaded(std::span<const T> values) {
    Array<T> array(*this, values.size());
    upload(array.data(), values.data(), values.size());
    return array;
  }
  template <class T>
  std::vector<T> downloaded(const Array<T>& array) {
    std::vector<T> values(array.size());
    download(values.data(), array.data(), values.size());
    return values;
  }

  virtual void copy_bytes(void* to, const void* from, std::size_t bytes) = 0;
  void zero_words(void* words, std::size_t count, std::size_t first = 0);

  /// Replaces each value by the sum of those before it.
  virtual void scan(unsigned* values, unsigned count);
  /// Stable, by the upper 32 bits. The array holds twice `count`: the first half is sorted, and the second spoilt.
  virtual void sort(std::uint64_t* words, unsigned count) = 0;

  /// Lets kernels that `queue` launches fill memory that others have lent, such as a GL buffer, and waits.
  virtual void fill_foreign(float* memory, std::size_t count, const std::function<void(float*)>& queue);

  virtual void wait() = 0;
  /// Waits, and books the time, if there is a profile.
  void end_phase(Profile* profile, std::string_view name);

  /// Hears the name of each kernel, copy and allocation before it happens. Tests throw from it.
  std::function<void(std::string_view)> observer;

 protected:
  struct Launch {
    const KernelCode& code;
    Items items;
    std::span<void*> places;  ///< of the arguments
    std::span<const std::size_t> sizes;
    void (*run_on_cpu)(const void* values, unsigned first, unsigned end);
    const void* values;
  };

  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual void write(void* to, std::size_t offset, const void* from, std::size_t bytes) = 0;
  virtual void read(void* to, const void* from, std::size_t offset, std::size_t bytes) = 0;
  virtual void launch(const Launch& launch) = 0;
  /// Waits for the slice before the one just queued, so the device never idles, yet little work is ever queued.
  virtual void end_slice() = 0;

  /// Arrays must go while their context is whole, so each kind's destructor calls this.
  void drop_scratch() { scan_levels_ = {}; }

 private:
  template <class T>
  friend class Array;

  template <class T>
  static auto as_tuple(const T& value) {
    if constexpr (requires { value.data(); }) {
      return std::tuple(value.data());
    } else {
      return std::tuple(value);
    }
  }
  template <class... T>
  static auto as_tuple(const std::tuple<T...>& values) {
    return values;
  }

  void announce(std::string_view name) const {
    if (observer) observer(name);
  }
  void scan_level(unsigned* values, unsigned count, std::size_t level);

  Device device_;
  std::size_t bytes_in_use_ = 0;
  std::array<Array<unsigned>, 5> scan_levels_;
};

template <class T>
Array<T>::Array(Context& context, std::size_t size) : context_(&context), size_(size) {
  context.announce("allocate");
  data_ = static_cast<T*>(context.allocate(std::max<std::size_t>(size, 1) * sizeof(T)));
  context.bytes_in_use_ += size * sizeof(T);
}

template <class T>
Array<T>::~Array() {
  if (data_ == nullptr) return;
  context_->release(data_);
  context_->bytes_in_use_ -= size_ * sizeof(T);
}

}  // namespace virial
