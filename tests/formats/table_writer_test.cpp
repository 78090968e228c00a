#include "host/formats/table_writer.hpp"

#include <filesystem>

#include "host/formats/input.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/scratch.hpp"

namespace gridmate::formats {
namespace {

namespace fs = std::filesystem;
using namespace std::string_literals;
using test::has_text;
using test::read_file;
using test::ScratchFolder;

Schema one_text() { return {{"text", Type::kText}}; }

Table row_of(std::string_view text) {
  Table table(one_text());
  table[0].append_text(text);
  return table;
}

void write_all(const OutputOptions& options, const Schema& schema, const Table& table) {
  const auto writer = open_table_writer(options, schema);
  writer->write(writer->encode(table));
  writer->finish();
}

std::string written(Format format, const Schema& schema, const Table& table) {
  const ScratchFolder folder;
  write_all({folder.path("out"), format}, schema, table);
  return read_file(folder.path("out"));
}

std::string cell(Format format, std::string_view text) {
  const std::string file = written(format, one_text(), row_of(text));
  const std::size_t start =
      std::string_view(format == Format::kJsonLines ? R"({"text":)" : "text\n").size();
  return file.substr(start, file.size() - start - (format == Format::kJsonLines ? 2 : 1));
}

TEST_CASE("every type is written in every text format", "[output]") {
  const Schema schema{{"b", Type::kBool}, {"i", Type::kInt},  {"u", Type::kUint},
                      {"r", Type::kReal}, {"t", Type::kText}, {"c", Type::kCount}};
  Table table(schema);
  table[0].append_bool(true);
  table[1].append_int(-12);
  table[2].append_uint(~0ULL);
  table[3].append_real(179.5);
  table[4].append_text("a,é");
  table[5].append_count(Count{1} << 100);
  for (std::size_t index = 0; index < schema.size(); ++index) table[index].append_null();

  CHECK(written(Format::kCsv, schema, table) ==
        "b,i,u,r,t,c\n"
        "true,-12,18446744073709551615,179.5,\"a,é\",1267650600228229401496703205376\n,,,,,\n");
  CHECK(written(Format::kTsv, schema, table) ==
        "b\ti\tu\tr\tt\tc\n"
        "true\t-12\t18446744073709551615\t179.5\ta,é\t1267650600228229401496703205376\n"
        "\t\t\t\t\t\n");
  CHECK(written(Format::kJsonLines, schema, table) ==
        R"({"b":true,"i":-12,"u":18446744073709551615,"r":179.5,"t":"a,é",)"
        R"("c":"1267650600228229401496703205376"})"
        "\n"
        R"({"b":null,"i":null,"u":null,"r":null,"t":null,"c":null})"
        "\n");
  CHECK(written(Format::kTable, schema, table) ==
        "b       i                     u      r  t                                  c\n"
        "true  -12  18446744073709551615  179.5  a,é  1267650600228229401496703205376\n\n");
  CHECK(written(Format::kCsv, schema, Table(schema)) == "b,i,u,r,t,c\n");
}

TEST_CASE("numbers, flags and texts of every length survive a long table", "[output]") {
  const Schema schema{{"i", Type::kInt}, {"b", Type::kBool}, {"t", Type::kText}};
  Table table(schema);
  std::string expected = "i,b,t\n";
  for (int row = 0; row < 300; ++row) {
    const std::string text(row, static_cast<char>('a' + row % 26));
    table[0].append_int(row - 20);
    table[1].append_bool(row % 3 == 0);
    table[2].append_ascii(text);
    expected += std::to_string(row - 20) + (row % 3 == 0 ? ",true," : ",false,") + text + '\n';
  }
  CHECK(written(Format::kCsv, schema, table) == expected);
}

TEST_CASE("text is quoted, and stays text in a spreadsheet", "[output]") {
  CHECK(cell(Format::kCsv, "say \"hi\"") == R"("say ""hi""")");
  CHECK(cell(Format::kCsv, "two\nlines") == "\"two\nlines\"");
  CHECK(cell(Format::kTsv, "a\tb") == "\"a\tb\"");
  CHECK(cell(Format::kCsv, "") == R"("")");
  CHECK(cell(Format::kCsv, "=SUM(1,2)") == "\"'=SUM(1,2)\"");
  for (const std::string formula : {"=1+1", "@A1", "+A1", "-1+2", " =1", "\t=1", "-inf"}) {
    CHECK(cell(Format::kCsv, formula) == "'" + formula);
  }
  for (const std::string harmless : {"+5", "-0.25", "-", "--", "1-0", "a=b"}) {
    CHECK(cell(Format::kCsv, harmless) == harmless);
  }
  CHECK(cell(Format::kJsonLines, "=\"\\") == R"("=\"\\")");
}

TEST_CASE("control characters are spelt out", "[output]") {
  const std::string text = "a\x1b[2J\0\x7f\u009b"s;
  CHECK(cell(Format::kCsv, text) == R"(a\x1b[2J\x00\x7f\x9b)");
  CHECK(cell(Format::kTable, text + "\n") == R"(a\x1b[2J\x00\x7f\x9b\x0a)");
  CHECK(cell(Format::kJsonLines, "é\xe2\x80\xaex\xe2\x80\xac") == "\"é\\u202ex\\u202c\"");
  CHECK(cell(Format::kJsonLines, text + "\n") == R"("a\u001b[2J\u0000\u007f\u009b\u000a")");
}

TEST_CASE("bytes that are not UTF-8 are read as Windows-1252", "[output]") {
  CHECK(row_of("R\xe9ti \x8aolc ♘😀")[0].text_at(0) == "Réti Šolc ♘😀");
  CHECK(row_of("\xc0\xaf")[0].text_at(0) == "À¯");                 // too long a form of '/'
  CHECK(row_of("\xed\xb0\xb0")[0].text_at(0) == "í°°");            // a surrogate
  CHECK(row_of("\xf7\xbf\xbf\xbf")[0].text_at(0) == "÷¿¿¿");       // beyond Unicode
  CHECK(row_of("\xe2\x99")[0].text_at(0) == "â™");                 // cut short
  CHECK(row_of("\x80\x81\x9d")[0].text_at(0) == "€\ufffd\ufffd");  // two are undefined
}

TEST_CASE("the extension chooses format and compression", "[output]") {
  const std::string extension = GENERATE("", ".zst", ".gz", ".bz2", ".XZ");
  const ScratchFolder folder;
  const std::string path = folder.path("out.jsonl" + extension);
  write_all({path}, one_text(), row_of("a"));
  CHECK(read_file(path).starts_with('{') == extension.empty());
  Inputs inputs({path});
  CHECK(inputs.next()->read({}, 99).view() == "{\"text\":\"a\"}\n");
}

TEST_CASE("a file is replaced only when the new one is complete", "[output]") {
  const ScratchFolder folder;
  const std::string path = folder.write("out.csv", "old");
  fs::permissions(path, fs::perms::owner_read | fs::perms::owner_write);
  {
    const auto unfinished = open_table_writer({path}, one_text());
    unfinished->write(unfinished->encode(row_of("some rows")));
    CHECK_THROWS_WITH(open_table_writer({path}, one_text()), has_text("another run"));
  }
  CHECK(read_file(path) == "old");
  CHECK(read_file(path + ".partial") == "text\nsome rows\n");

  fs::create_symlink("out.csv", folder.path("link.csv"));
  write_all({folder.path("link.csv")}, one_text(), row_of("new"));
  CHECK(read_file(path) == "text\nnew\n");
  CHECK(fs::status(path).permissions() == (fs::perms::owner_read | fs::perms::owner_write));
  CHECK_FALSE(folder.has("out.csv.partial"));
}

TEST_CASE("outputs that cannot be written are errors", "[output]") {
  const ScratchFolder folder;
  const auto write_to = [](const std::string& path) { write_all({path}, one_text(), row_of("a")); };
  CHECK_THROWS_WITH(write_to(folder.path("no/out.csv")), has_text("No such file"));
  CHECK_THROWS_WITH(write_to(folder.path()), has_text("Is a directory"));
  CHECK_THROWS_WITH(write_to(folder.path("out.zip")), has_text(".zst"));
  CHECK_THROWS_WITH(write_to(folder.path("out.parquet.gz")), has_text("compressed already"));
  CHECK(fs::is_empty(folder.path()));
}

}  // namespace
}  // namespace gridmate::formats
