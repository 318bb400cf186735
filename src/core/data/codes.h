// Small whole numbers, one for each row, in one byte each or else in two.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace causalmine::data {

inline bool needs_wide_codes(std::size_t greatest) { return greatest > 255; }

// A view, which its owner keeps alive.
struct Codes {
  const void* data = nullptr;
  bool wide = false;

  template <class Visit>
  void visit(const Visit& visit) const {
    if (wide) {
      visit(static_cast<const std::uint16_t*>(data));
    } else {
      visit(static_cast<const std::uint8_t*>(data));
    }
  }
  int operator[](std::size_t row) const {
    return wide ? static_cast<const std::uint16_t*>(data)[row]
                : static_cast<const std::uint8_t*>(data)[row];
  }
};

class CodeVector {
 public:
  CodeVector() = default;
  CodeVector(std::size_t rows, std::size_t greatest)
      : wide_(needs_wide_codes(greatest)), storage_(wide_ ? rows : (rows + 1) / 2) {}

  Codes view() const { return {storage_.data(), wide_}; }

  template <class Write>
  void write(const Write& write) {
    if (wide_) {
      write(storage_.data());
    } else {
      write(reinterpret_cast<std::uint8_t*>(storage_.data()));
    }
  }

 private:
  bool wide_ = false;
  std::vector<std::uint16_t> storage_;
};

}  // namespace causalmine::data
