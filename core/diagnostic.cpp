#include "core/diagnostic.hpp"

#include <algorithm>

namespace gridmate {

std::string spelt(OptionName option, Spelling spelling) {
  std::string name(option.name);
  if (spelling == Spelling::kKeywords) return name;
  std::ranges::replace(name, '_', '-');
  return "--" + name;
}

Phrase& Phrase::operator+=(const Phrase& more) {
  for (const auto& [at, name] : more.options_) options_.emplace_back(words_.size() + at, name);
  words_ += more.words_;
  return *this;
}

std::string Phrase::text(Spelling spelling) const {
  std::string text = words_;
  std::for_each(options_.rbegin(), options_.rend(), [&](const auto& option) {
    text.insert(option.first, spelt({option.second}, spelling));
  });
  return text;
}

Diagnostic Diagnostic::at(Place where) const {
  Diagnostic placed = *this;
  placed.place = std::move(where);
  return placed;
}

std::string Diagnostic::text(Spelling spelling) const {
  std::string text = place.source;
  if (place.line != 0) text.append(":").append(std::to_string(place.line));
  if (!text.empty()) text += ": ";
  if (!code.empty()) text.append(code).append(": ");
  text += cause.text(spelling);
  if (cause_line != 0) text.append(" (line ").append(std::to_string(cause_line)).append(")");
  for (const std::string& aside : asides) text.append(" [").append(aside).append("]");
  return text;
}

std::string as_cell(const Diagnostics& diagnostics) {
  std::string text;
  for (const Diagnostic& one : diagnostics) {
    text.append(text.empty() ? "" : "; ").append(one.text(Spelling::kFlags));
  }
  return text;
}

Diagnostic diagnostic_of(const std::exception& error) {
  const auto* kept = dynamic_cast<const Diagnostic*>(&error);
  return kept != nullptr ? *kept : Diagnostic{.cause = error.what()};
}

}  // namespace gridmate
