package io.tenon.connect.transforms;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.transforms.sql.FunctionList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.Test;

/** The manual's page of functions. {@code -Dtenon.rewrite=true} renews it. */
class FunctionPageTest {
  /** Each function with its fewest and its most operands, which are question marks. */
  static final List<String> CALLS =
      FunctionList.entries().stream()
          .map(FunctionList.Entry::signature)
          .flatMap(
              signature ->
                  Stream.of(
                      signature.replaceFirst("\\[.*]", ""), signature.replaceAll("[\\[\\]]", "")))
          .map(
              signature ->
                  signature.replace("(unit,", "(DAYS,").replaceAll("[a-z]\\w*|\\.\\.\\.", "?"))
          .toList();

  @Test
  void pageIsCurrentAndItsExamplesAreComputed() throws IOException {
    StringBuilder page =
        new StringBuilder(
            """
            # SQL functions

            This page is generated from the functions' own definitions, and each result is computed. [SQL on records](sql.md)
            has the language. A function gives null if an operand is null, unless it says otherwise. Brackets hold what may be left out.
            """);
    String group = "";
    for (FunctionList.Entry function : FunctionList.entries()) {
      if (!function.group().equals(group)) {
        group = function.group();
        page.append(
            "\n## " + group + "\n\n| Function | Gives | Example | Result |\n|---|---|---|---|\n");
      }
      page.append(
          "| `%s` | %s | `%s` | %s |\n"
              .formatted(
                  function.signature(),
                  function.meaning(),
                  function.example(),
                  result(function.example())));
    }
    Path file = Path.of("..", "docs", "sql-functions.md");
    if (Boolean.getBoolean("tenon.rewrite")) {
      Files.writeString(file, page);
    }

    assertThat(file).content(UTF_8).isEqualTo(page.toString());
  }

  private static String result(String example) {
    SinkRecord record = Transforms.record(null, Transforms.struct("n INT", "{}"));
    record.headers().addString("trace", "a1");
    return Transforms.staged(Select.class, Map.of("sql", "SELECT " + example + " AS x"), record)
        .stream()
        .map(
            shown ->
                "`"
                    + shown
                        .substring("null -> {'x':".length(), shown.length() - 1)
                        .replace("\\'", "\"")
                    + "`")
        .collect(joining(", then "));
  }
}
