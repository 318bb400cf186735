// RcppParallel 5.1.6 derives from std::iterator, which C++17 deprecates. As a system header its
// warnings are not this package's.
#pragma once
#pragma GCC system_header

#include <RcppParallel.h>
