#include "host/label/select/syntax.hpp"

#include <algorithm>
#include <array>
#include <tao/pegtl.hpp>
#include <tao/pegtl/contrib/parse_tree.hpp>

#include "core/text/ascii.hpp"
#include "host/formats/text.hpp"

namespace gridmate::jobs {
namespace {
namespace grammar {

using namespace tao::pegtl;  // NOLINT(google-build-using-namespace)

enum class Wanted : std::uint8_t { kValue, kQuote, kOpening, kClosing, kNull, kAnd, kEnd };
constexpr std::array<const char*, 7> kWanted = {"a value", "a closing quote", "(", ")", "null",
                                                "and",     "an operator"};

template <Wanted What>
struct Complain {
  using rule_t = Complain;
  using subs_t = empty_list;

  template <class Input>
  static bool match(Input& in) {
    reject_expression({in.begin(), in.end()}, in.byte(),
                      std::string("expected ") + kWanted[static_cast<std::size_t>(What)]);
  }
};

template <class Rule, Wanted What>
using Expect = sor<Rule, Complain<What>>;
template <class Rule>
using Token = seq<Rule, star<space>>;
template <char... Letters>
using Word = seq<istring<Letters...>, not_at<identifier_other>>;
template <char Quote>
using Quoted =
    seq<one<Quote>, star<sor<two<Quote>, not_one<Quote>>>, Expect<one<Quote>, Wanted::kQuote>>;

template <class Rule>
struct Sign : Rule {};
template <class... Rules>
struct Chain : seq<Rules...> {};

using And = Word<'a', 'n', 'd'>;
using Or = Word<'o', 'r'>;
using Not = Word<'n', 'o', 't'>;
using Null = Word<'n', 'u', 'l', 'l'>;
struct Keyword : sor<Null, Word<'t', 'r', 'u', 'e'>, Word<'f', 'a', 'l', 's', 'e'>> {};
using Hexadecimal = seq<istring<'0', 'x'>, plus<xdigit>>;
using Decimal = sor<seq<plus<digit>, opt<one<'.'>, star<digit>>>, seq<one<'.'>, plus<digit>>>;
struct Number : seq<sor<Hexadecimal, Decimal>, not_at<identifier_other>> {};
struct String : Quoted<'\''> {};
using Identifier = seq<not_at<sor<And, Or, Not>>, identifier>;
struct Name : sor<Identifier, Quoted<'"'>> {};
struct Function : seq<Identifier, at<star<space>, one<'('>>> {};

struct Disjunction;
using Closing = Expect<Token<one<')'>>, Wanted::kClosing>;
using Enclosed = seq<Token<one<'('>>, Disjunction, Closing>;
struct Call : Chain<Token<Function>, Enclosed> {};
using Value =
    Expect<sor<Call, Token<sor<Number, String, Keyword, Name>>, Enclosed>, Wanted::kValue>;
struct Signed : Chain<star<Token<Sign<one<'-', '~'>>>>, Value> {};
struct Product : Chain<list<Signed, Token<Sign<one<'*', '/', '%'>>>>> {};
struct Sum : Chain<list<Product, Token<Sign<one<'+', '-'>>>>> {};
struct Shift : Chain<list<Sum, Token<Sign<sor<two<'<'>, two<'>'>>>>>> {};
struct Intersection : Chain<list<Shift, Token<Sign<one<'&'>>>>> {};
struct Operand : Chain<list<Intersection, Token<Sign<one<'|'>>>>> {};

using Comparison = seq<
    Token<Sign<sor<string<'<', '>'>, string<'!', '='>, seq<one<'<', '>', '='>, opt<one<'='>>>>>>,
    Operand>;
using IsNull =
    seq<Token<Sign<Word<'i', 's'>>>, opt<Token<Sign<Not>>>, Expect<Token<Null>, Wanted::kNull>>;
using In = seq<Token<Sign<Word<'i', 'n'>>>, Expect<Token<one<'('>>, Wanted::kOpening>,
               list<Operand, Token<one<','>>>, Closing>;
using Between = seq<Token<Sign<Word<'b', 'e', 't', 'w', 'e', 'e', 'n'>>>, Operand,
                    Expect<Token<And>, Wanted::kAnd>, Operand>;
using Like = seq<Token<Sign<seq<opt<istring<'i'>>, Word<'l', 'i', 'k', 'e'>>>>, Operand>;
struct Test
    : Chain<Operand,
            opt<sor<Comparison, IsNull, seq<opt<Token<Sign<Not>>>, sor<In, Between, Like>>>>> {};
struct Negation : Chain<star<Token<Sign<Not>>>, Test> {};
struct Conjunction : Chain<list<Negation, Token<Sign<And>>>> {};
struct Disjunction : Chain<list<Conjunction, Token<Sign<Or>>>> {};
struct Whole : seq<star<space>, Disjunction, Expect<eof, Wanted::kEnd>> {};

template <class Rule>
constexpr bool kIsSign = false;
template <class Rule>
constexpr bool kIsSign<Sign<Rule>> = true;
template <class Rule, class... Others>
constexpr bool kIsOneOf = (std::is_same_v<Rule, Others> || ...);

/// Which rules leave a node in the tree.
template <class Rule>
struct Kept
    : std::bool_constant<
          kIsSign<Rule> ||
          kIsOneOf<Rule, Number, String, Keyword, Name, Function, Call, Signed, Product, Sum, Shift,
                   Intersection, Operand, Test, Negation, Conjunction, Disjunction>> {};

}  // namespace grammar

std::string without_quotes(std::string_view quoted) {
  std::string text;
  for (std::size_t at = 1; at + 1 < quoted.size(); ++at) {
    text += quoted[at];
    at += quoted[at] == quoted[0];
  }
  return text;
}

Expression expression_of(const tao::pegtl::parse_tree::node& node) {
  if (node.children.size() == 1) return expression_of(*node.children[0]);
  Expression found{.offset = node.begin().byte};
  for (const auto& child : node.children) found.parts.push_back(expression_of(*child));
  if (!found.parts.empty()) return found;
  found.kind = node.is_type<grammar::Number>()     ? Expression::kNumber
               : node.is_type<grammar::String>()   ? Expression::kString
               : node.is_type<grammar::Keyword>()  ? Expression::kKeyword
               : node.is_type<grammar::Function>() ? Expression::kFunction
               : node.is_type<grammar::Name>()     ? Expression::kName
                                                   : Expression::kSign;
  found.text = node.string();
  if (found.text[0] == '\'' || found.text[0] == '"') {
    found.text = without_quotes(found.text);
  } else if (found.kind != Expression::kName) {
    std::ranges::transform(found.text, found.text.begin(), to_lower);
  }
  return found;
}

/// The parser calls itself for each level.
void require_shallow(std::string_view text) {
  int depth = 0;
  char quote = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    if (quote == 0 ? c == '\'' || c == '"' : c == quote) quote ^= c;
    if (quote == 0 && (depth += (c == '(') - (c == ')')) > kDeepestParentheses)
      reject_expression(
          text, at, "more than " + std::to_string(kDeepestParentheses) + " parentheses are open");
  }
}

}  // namespace

Expression parse_expression(std::string_view text) {
  if (text.size() > kLongestExpression)
    reject_expression(text, kLongestExpression, "an expression has at most 100,000 bytes");
  require_shallow(text);
  tao::pegtl::memory_input input(text.data(), text.size(), "");
  return expression_of(*tao::pegtl::parse_tree::parse<grammar::Whole, grammar::Kept>(input));
}

void reject_expression(std::string_view text, std::size_t offset, const Phrase& cause) {
  const auto characters =
      std::ranges::count_if(text.substr(0, offset), [](char c) { return (c & 0xc0) != 0x80; });
  const std::string place = offset == text.size()
                                ? "the end"
                                : "character " + std::to_string(characters + 1) + ", " +
                                      formats::excerpt(text.substr(offset));
  throw Failure<BadArgument>(", at " + place + ": " + cause);
}

}  // namespace gridmate::jobs
