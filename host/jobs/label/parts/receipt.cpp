#include "host/jobs/label/parts/receipt.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <cereal/archives/portable_binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

namespace gridmate::jobs {

// These are the stored format: a change needs a new version in heading_of().

template <class Archive>
void serialize(Archive& archive, Problem& problem) {
  archive(problem.count, problem.first);
}

template <class Archive>
void serialize(Archive& archive, Receipt& receipt) {
  LabelSummary& summary = receipt.summary;
  Verification& verification = summary.verification;
  archive(receipt.size, receipt.modified, receipt.checksum);
  archive(summary.games, summary.positions, summary.bad_records, summary.plies, summary.rows,
          summary.lines, summary.outcomes, summary.errors, summary.warnings, summary.notes,
          summary.skipped);
  archive(verification.checked, verification.mismatches, verification.examples,
          verification.devices);
}

namespace {

std::string heading_of(std::string_view body) {
  return fmt::format("gridmate part 1 {:08x}\n", checksum_of(body));
}

}  // namespace

std::string encode(const Receipt& receipt) {
  std::ostringstream body;
  cereal::PortableBinaryOutputArchive{body}(receipt);
  return heading_of(body.view()).append(body.view());
}

std::optional<Receipt> decode_receipt(std::string_view bytes) {
  const std::string_view body = bytes.substr(bytes.find('\n') + 1);
  if (!bytes.starts_with(heading_of(body))) return std::nullopt;
  std::istringstream stream{std::string(body)};
  Receipt receipt;
  try {
    cereal::PortableBinaryInputArchive{stream}(receipt);
  } catch (const cereal::Exception&) {
    return std::nullopt;
  }
  return receipt;
}

std::uint32_t checksum_of(std::string_view bytes, std::uint32_t so_far) {
  if (bytes.empty()) return so_far;
  return crc32_z(so_far, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

}  // namespace gridmate::jobs
