#include "host/jobs/label/parts/receipt.hpp"

#include <cereal/archives/portable_binary.hpp>
#include <sstream>

#include "host/jobs/cluster/checksum.hpp"

namespace gridmate::jobs {
namespace {

constexpr std::string_view kHeading = "gridmate part 1\n";

}  // namespace

std::string encode(const Receipt& receipt) {
  std::ostringstream body;
  cereal::PortableBinaryOutputArchive{body}(receipt);
  return sealed(std::string(kHeading).append(body.view()));
}

std::optional<Receipt> decode_receipt(std::string_view bytes) {
  const std::optional<std::string> text = unsealed(bytes);
  if (!text || !text->starts_with(kHeading)) return std::nullopt;
  std::istringstream stream(text->substr(kHeading.size()));
  Receipt receipt;
  try {
    cereal::PortableBinaryInputArchive{stream}(receipt);
  } catch (const cereal::Exception&) {
    return std::nullopt;
  }
  return receipt;
}

}  // namespace gridmate::jobs
