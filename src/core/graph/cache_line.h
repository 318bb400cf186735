// A vector that straddles two cache lines cannot be read back straight after it is written.
#pragma once

#include <cstddef>
#include <cstdint>

namespace causalmine {

inline constexpr std::size_t kCacheLine = 64;

// Moves forward by at most one line.
template <class T>
T* align_to_line(T* start) {
  return start + (kCacheLine - reinterpret_cast<std::uintptr_t>(start) % kCacheLine) / sizeof(T);
}

}  // namespace causalmine
