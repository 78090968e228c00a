#pragma once

#include <stdexcept>

namespace gridmate {

/// The job cannot be done. The message is one line that names the cause.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A position, a move or an option cannot be used.
class __attribute__((visibility("default"))) BadArgument : public Error {
 public:
  using Error::Error;
};

/// A check has failed: `verify`, `strict`, or a count that the input states.
class __attribute__((visibility("default"))) CheckFailed : public Error {
 public:
  using Error::Error;
};

/// A GPU has failed. What it was doing may still be done by another.
class DeviceFault : public Error {
 public:
  using Error::Error;
};

}  // namespace gridmate
