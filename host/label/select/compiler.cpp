#include "host/label/select/compiler.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <span>

#include "host/formats/notation/fen.hpp"

namespace gridmate::jobs {
namespace {

using Action = FilterStep::Action;
using Parts = std::span<const Expression>;

/// A tag is text, unless it meets a number. Tags that meet each other are what they hold.
enum class Sort : std::uint8_t { kNull, kTruth, kNumber, kText, kTag };

struct Code : RowTest {
  Sort sort = Sort::kNull;
  std::size_t offset = 0;

  bool is_constant() const { return steps.size() == 1 && steps[0].action == Action::kConstant; }

  void add(Action action, std::uint32_t detail = 0) { steps.push_back({action, detail}); }

  void add(const Code& more) {
    steps.insert(steps.end(), more.steps.begin(), more.steps.end());
    stage = std::max(stage, more.stage);
  }
};

Code constant(Sort sort, Term value, std::size_t offset) {
  return {{{{.constant = value}}}, sort, offset};
}

/// A null if it is too large.
Term hexadecimal(std::string_view text) {
  std::uint64_t bits = 0;
  const bool fits = std::from_chars(text.data() + 2, end_of(text), bits, 16).ec == std::errc{};
  return fits ? Term::whole(bits) : Term{};
}

/// Appends an operator on numbers with its right side. Constants are worked out at once.
void calculate(Code& code, char sign, const Code& right) {
  const FilterStep step{
      "+-*/%"sv.find(sign) != std::string_view::npos ? Action::kArithmetic : Action::kBitwise,
      static_cast<std::uint32_t>(sign)};
  if (code.is_constant() && right.is_constant()) {
    Term& value = code.steps[0].constant;
    value = detail::combined(step, value, right.steps[0].constant);
  } else {
    code.add(right);
    code.steps.push_back(step);
  }
}

bool is_sign(const Expression& part, std::string_view text) {
  return part.kind == Expression::kSign && part.text == text;
}

class Compiler {
 public:
  Compiler(std::string_view text, TestOption option, Catalogue& catalogue, TestMaterial& material)
      : text_(text), option_(option), catalogue_(catalogue), material_(material) {}

  void add_tests(const Expression& whole, std::vector<RowTest>& tests) {
    if (whole.parts.size() > 1 && is_sign(whole.parts[1], "and")) {
      for (std::size_t i = 0; i < whole.parts.size(); i += 2) add_tests(whole.parts[i], tests);
      return;
    }
    Code code = compile(whole, Sort::kTruth);
    int height = 0;
    for (const FilterStep& step : code.steps) {
      if ((height += step.growth()) >= kDeepestFilter)
        reject(whole.offset, "this is nested too deeply");
    }
    tests.push_back({std::move(code.steps), code.stage});
  }

 private:
  [[noreturn]] void reject(std::size_t offset, const Phrase& cause) const {
    reject_expression(text_, offset, cause);
  }

  void convert(Code& code, Sort wanted) const {
    static constexpr std::array kNames = {"null", "true or false", "a number", "text", "text"};
    if (code.sort == Sort::kTag && wanted == Sort::kNumber) {
      code.add(Action::kToNumber);
    } else if (code.sort != Sort::kNull && code.sort != wanted &&
               !(code.sort == Sort::kTag && wanted == Sort::kText)) {
      reject(code.offset, std::string("expected ") + kNames[static_cast<std::size_t>(wanted)] +
                              ", but this is " + kNames[static_cast<std::size_t>(code.sort)]);
    }
    code.sort = wanted;
  }

  Code compile(const Expression& part, Sort wanted) {
    Code code = compile(part);
    convert(code, wanted);
    return code;
  }

  Code compile(const Expression& part) {
    switch (part.kind) {
      case Expression::kNumber: {
        const Term number =
            part.text.starts_with("0x") ? hexadecimal(part.text) : number_in(part.text);
        if (number.kind == Term::kNull) reject(part.offset, "this number needs more than 64 bits");
        return constant(Sort::kNumber, number, part.offset);
      }
      case Expression::kString:
        return constant(Sort::kText, Term::words(material_.texts.emplace_back(part.text)),
                        part.offset);
      case Expression::kKeyword:
        if (part.text == "null") return constant(Sort::kNull, {}, part.offset);
        return constant(Sort::kTruth, Term::truth(part.text == "true"), part.offset);
      case Expression::kName: return column(part);
      default: break;
    }
    if (part.parts[0].kind == Expression::kFunction) return call(part.parts[0], part.parts[1]);
    if (part.parts[0].kind == Expression::kSign) return prefixed(part.parts);
    const std::string& sign = part.parts[1].text;
    if (sign == "and" || sign == "or") return joined(part.parts, Sort::kTruth);
    if (sign.find_first_of("+-*/%&|") == 0 || sign == "<<" || sign == ">>")
      return joined(part.parts, Sort::kNumber);
    return test(part.parts);
  }

  Code column(const Expression& name) {
    auto known = columns_.find(name.text);
    if (known == columns_.end()) known = columns_.emplace(name.text, new_column(name)).first;
    Code code = known->second;
    code.offset = name.offset;
    return code;
  }

  Code new_column(const Expression& name) {
    ColumnRecipe recipe;
    try {
      recipe = option_ == TestOption::kReaches ? catalogue_.recipe_at_each_ply(name.text)
                                               : catalogue_.recipe(name.text);
    } catch (const BadArgument& error) {
      const bool is_quoted = text_[name.offset] == '"';
      reject(name.offset,
             (is_quoted ? "text stands in single quotes; " : "") + diagnostic_of(error).cause);
    }
    if (recipe.stage == Stage::kCounted)
      reject(name.offset, "rows are tested before " + OptionName{"unique"} + " counts them");
    const Sort sort = (recipe.subject.fact == Fact::kTag) ? Sort::kTag
                      : recipe.type == Type::kBool        ? Sort::kTruth
                      : holds_characters(recipe.type)     ? Sort::kText
                                                          : Sort::kNumber;
    return {{{material_.add_column(recipe)}, recipe.stage}, sort};
  }

  Code call(const Expression& function, const Expression& argument) {
    if (function.text == "has") return has(argument);
    if (function.text != "bit_count")
      reject(function.offset, "there is no such function; there are has and bit_count");
    Code code = compile(argument, Sort::kNumber);
    code.add(Action::kCountBits);
    return code;
  }

  Code has(const Expression& placement) {
    if (placement.kind != Expression::kString || placement.text.find(' ') != std::string::npos)
      reject(placement.offset, "expected the first field of a FEN, as in '8/8/8/3N4/8/8/8/8'");
    Board men;
    if (!formats::parse_placement(placement.text, men))
      reject(placement.offset, formats::placement_error(placement.text, placement.text).cause);
    const auto place = static_cast<std::uint16_t>(material_.patterns.size());
    material_.patterns.emplace_back(men);
    const FilterStep step = material_.add_column(
        catalogue_.recipe(Fact::kHasPattern, place, option_ == TestOption::kReaches));
    return {{{step}, Stage::kLabelled}, Sort::kTruth, placement.offset};
  }

  /// All signs are "not", or none is.
  Code prefixed(Parts parts) {
    const bool negates = parts[0].text == "not";
    Code code = compile(parts.back(), negates ? Sort::kTruth : Sort::kNumber);
    for (std::size_t i = parts.size() - 1; i-- > 0;) {
      if (negates) {
        code.add(Action::kNot);
      } else {
        calculate(code, parts[i].text == "-" ? '*' : '~', constant(Sort::kNumber, Term::of(-1), 0));
      }
    }
    return code;
  }

  Code joined(Parts parts, Sort sort) {
    Code code = compile(parts[0], sort);
    for (std::size_t i = 1; i < parts.size(); i += 2) {
      const Code right = compile(parts[i + 1], sort);
      if (sort == Sort::kNumber) {
        calculate(code, parts[i].text[0], right);
      } else {
        code.add(right);
        code.add(parts[i].text == "and" ? Action::kAnd : Action::kOr);
      }
    }
    return code;
  }

  /// The operands of a test, all of the sort of the first that has one of its own, if any has.
  std::vector<Code> operands_of(Parts parts, bool are_texts) {
    std::vector<Code> operands;
    for (const Expression& part : parts) {
      if (part.kind != Expression::kSign) operands.push_back(compile(part));
    }
    const auto first = std::ranges::find_if(operands, [](const Code& code) {
      return code.sort != Sort::kNull && code.sort != Sort::kTag;
    });
    if (!are_texts && first == operands.end()) return operands;
    const Sort sort = are_texts ? Sort::kText : first->sort;
    for (Code& operand : operands) convert(operand, sort);
    return operands;
  }

  /// A word that a column never holds is a slip, which would quietly keep no row, or all.
  void check_words(const Expression& name, Parts others, std::string_view sign) const {
    if (name.kind != Expression::kName) return;
    const std::vector<std::string> words = catalogue_.words_of(name.text);
    for (const Expression& other : others) {
      const auto fits = [&](const std::string& word) {
        return sign.ends_with("like") ? detail::is_like(word, other.text, sign == "ilike")
                                      : word == other.text;
      };
      if (other.kind != Expression::kString || words.empty() || std::ranges::any_of(words, fits))
        continue;
      reject(other.offset,
             fmt::format("{} is never that; it is one of {}", name.text, fmt::join(words, ", ")));
    }
  }

  /// The constants make a set, and the other items are tried in turn.
  static void add_membership(Code& code, std::span<const Code> items, std::uint32_t equality) {
    const auto fits_a_set = [](const Code& item) {
      return item.is_constant() && item.steps[0].constant.kind != Term::kNull;
    };
    std::vector<Term> set;
    for (const Code& item : items) {
      if (fits_a_set(item)) set.push_back(item.steps[0].constant);
    }
    std::ranges::sort(set,
                      [](const Term& a, const Term& b) { return detail::order_of(a, b) == 0; });
    code.add(Action::kInSet, static_cast<std::uint32_t>(set.size()));
    for (const Term& item : set) code.steps.push_back({.action = Action::kItem, .constant = item});
    for (const Code& item : items) {
      if (fits_a_set(item)) continue;
      code.add(item);
      code.add(Action::kOrEqual, equality);
    }
    code.add(Action::kDropUnder);
  }

  Code test(Parts parts) {
    const bool negated =
        std::ranges::any_of(parts, [](const Expression& part) { return is_sign(part, "not"); });
    const std::string& sign = parts[is_sign(parts[1], "not") ? 2 : 1].text;
    const bool is_pattern = sign.ends_with("like");
    const std::vector<Code> operands = operands_of(parts, is_pattern);
    const bool is_equality = sign.starts_with('=') || sign == "<>" || sign == "!=";
    if (is_equality || is_pattern || sign == "in") check_words(parts[0], parts, sign);
    if (is_equality) check_words(parts.back(), parts, sign);

    const std::uint32_t how = operands[0].sort == Sort::kTag ? FilterStep::kAmongTags : 0;
    const std::span others = std::span(operands).subspan(1);
    Code code = operands[0];
    for (const Code& operand : sign == "in" ? others.first(0) : others) code.add(operand);
    if (sign == "in") {
      add_membership(code, others, how | FilterStep::kEqual);
    } else if (sign == "is" || sign == "between") {
      code.add(sign == "is" ? Action::kIsNull : Action::kBetween, how | FilterStep::kEqual);
    } else if (is_pattern) {
      code.add(Action::kLike, sign == "ilike");
    } else {
      code.add(Action::kCompare, how | orders_of(sign));
    }
    if (negated) code.add(Action::kNot);
    if ((is_equality || sign == "in") && needs_no_proof(operands)) code.stage = Stage::kLabelled;
    code.sort = Sort::kTruth;
    return code;
  }

  /// A dead position comes after these outcomes, so no proof changes whether a row has one.
  static bool needs_no_proof(std::span<const Code> operands) {
    const auto comes_first = [](const Code& code) {
      return code.is_constant() &&
             is_among(code.steps[0].constant.text, "checkmate stalemate insufficientmaterial ");
    };
    return operands[0].steps.size() == 1 && operands[0].steps[0].subject.fact == Fact::kOutcome &&
           std::ranges::all_of(operands.subspan(1), comes_first);
  }

  static std::uint32_t orders_of(std::string_view sign) {
    if (sign == "!=") sign = "<>";
    std::uint32_t orders = 0;
    for (const char c : sign) orders |= 1U << "<=>"sv.find(c);
    return orders;
  }

  std::string_view text_;
  TestOption option_;
  Catalogue& catalogue_;
  TestMaterial& material_;
  std::map<std::string, Code> columns_;
};

}  // namespace

FilterStep TestMaterial::add_column(const ColumnRecipe& recipe) {
  const std::size_t room = recipe.is_spelt ? room_to_spell(recipe.widest > kMaxFenLength) : 0;
  return {.action = Action::kColumn,
          .subject = recipe.subject,
          .type = recipe.type,
          .room = std::exchange(spelt_bytes, spelt_bytes + room)};
}

std::vector<RowTest> compile_tests(std::string_view text, TestOption option, Catalogue& catalogue,
                                   TestMaterial& material) {
  std::vector<RowTest> tests;
  try {
    Compiler(text, option, catalogue, material).add_tests(parse_expression(text), tests);
  } catch (const BadArgument& error) {
    throw Failure<BadArgument>(OptionName{option == TestOption::kWhere ? "where" : "reaches"} +
                               diagnostic_of(error).cause);
  }
  return tests;
}

}  // namespace gridmate::jobs
