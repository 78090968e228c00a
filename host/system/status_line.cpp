#include "host/system/status_line.hpp"

#include <iostream>
#include <string>

#include "host/system/unicode.hpp"

namespace gridmate::system {
namespace {

std::mutex terminal_mutex;
std::size_t shown_width = 0;

void draw(std::string_view text) {
  const std::size_t width = display_width(text);
  if (width == 0 && shown_width == 0) return;
  const std::string blanks(shown_width > width ? shown_width - width : 0, ' ');
  std::cerr << "\r" + std::string(text) + blanks + (width == 0 ? "\r" : "");
  shown_width = width;
}

}  // namespace

void show_status_line(std::string_view text) {
  const std::lock_guard lock(terminal_mutex);
  draw(text);
}

std::unique_lock<std::mutex> hide_status_line() {
  std::unique_lock lock(terminal_mutex);
  draw("");
  return lock;
}

}  // namespace gridmate::system
