#include "tests/support/catch.hpp"
#include "tests/support/command.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::test {
namespace {

// Each of these reads the script $1, and prints what the shell offers at the end of the line $2.

constexpr const char* kInBash = R"(source "$1"
read -ra COMP_WORDS <<<"$2"
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_gridmate gridmate "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
printf '%s\n' "${COMPREPLY[@]}")";

constexpr const char* kInFish = R"(source $argv[1]; complete -C $argv[2])";

/// It completes only on a terminal.
constexpr const char* kInZsh = R"(zmodload zsh/zpty
zpty shell zsh -f
zpty -w shell "autoload compinit; compinit -uD; source $1; gridmate() { print -l \$@ DO''NE; }"
zpty -w shell "$2"$'\t'
zpty -r shell shown '*DONE*'
print ${shown##*$2})";

TEST_CASE("shells complete commands, flags and choices", "[cli]") {
  const auto [shell, probe] = GENERATE(
      table<std::string, std::string>({{"bash", kInBash}, {"fish", kInFish}, {"zsh", kInZsh}}));
  if (run_program({shell, "--version"}).status != 0) return skip_without(shell);
  const ScratchFolder folder;
  const std::string script =
      folder.write("script", output_of(run_gridmate({"completions", shell})));
  const auto offered = [&, shell = shell, probe = probe](const std::string& line) {
    return run_program({shell, folder.write("probe", probe), script, "gridmate " + line},
                       {.environment = {"HOME=" + folder.path(), "TERM=dumb"}})
        .out;
  };
  CAPTURE(shell);
  CHECK_THAT(offered("che"), has_text("check-engine"));
  CHECK_THAT(offered("label games.pgn --per-p"), has_text("--per-ply"));
  CHECK_THAT(offered("perft --per-p"), !has_text("--per-ply"));
  CHECK_THAT(offered("perft --depth 3 --backend r"), has_text("reference"));
  CHECK_THAT(offered("completions f"), has_text("fish"));
}

}  // namespace
}  // namespace gridmate::test
