#pragma once

#include <cstddef>
#include <memory>

namespace gridmate::cpu {

/// Zeroed pages straight from the system. Those that are never touched cost nothing.
class Pages {
 public:
  explicit Pages(std::size_t bytes);

  void* data() const { return pages_.get(); }

 private:
  struct Unmap {
    std::size_t bytes;
    void operator()(void* pages) const;
  };

  std::unique_ptr<void, Unmap> pages_;
};

/// A large array of a plain type whose elements start as zero bits.
template <class T>
class PageArray {
 public:
  explicit PageArray(std::size_t size) : pages_(size * sizeof(T)) {}

  T* data() const { return static_cast<T*>(pages_.data()); }
  T& operator[](std::size_t index) const { return data()[index]; }

 private:
  Pages pages_;
};

}  // namespace gridmate::cpu
