package io.tenon.connect.core.cdc;

import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.core.value.Json;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TruncatePointTest {
  private static final String TRUNCATE =
      "{'op':'t','ts_ms':130000,'source':{'table':'t','server_id':1,'file':'b.2','pos':50,'ts_ms':100000}}";

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          an earlier change                       | c | t | 1 | b.2 | 40 | 100000 | true
          a later change in the same second       | c | t | 1 | b.2 | 60 | 100000 | false
          a change that the truncate waited for   | u | t | 1 | b.2 | 40 | 125000 | true
          the truncate again                      | t | t | 1 | b.2 | 50 | 100000 | true
          a snapshot right after it               | r | t | 0 | b.2 | 50 | 100400 | false
          another table's change                  | c | u | 1 | b.2 | 40 | 100000 | false
          a change after a fail-over              | c | t | 2 | b.1 | 40 | 102000 | false
          a change after a restore                | c | t | 1 | b.1 | 40 | 200000 | false
          a change before a fail-over             | c | t | 2 | b.9 | 40 | 98000  | true
          an earlier incremental snapshot         | r | t | 0 | -   | 0  | 120000 | true
          a later incremental snapshot            | r | t | 0 | -   | 0  | 131000 | false
          """)
  void coversOnlyWhatCameBeforeIt(
      String what,
      String op,
      String table,
      int server,
      String file,
      int pos,
      long time,
      boolean covered) {
    String event =
        "{'op':'%s','after':null,'ts_ms':%d,'source':{'table':'%s','server_id':%d,'file':'%s','pos':%d,'ts_ms':%d}}"
            .formatted(op, time, table, server, file, pos, time);

    assertThat(requireNonNull(TruncatePoint.of(read(TRUNCATE))).covers(read(event)))
        .as(what)
        .isEqualTo(covered);
  }

  private static @Nullable Object read(String json) {
    return Json.read(json.replace('\'', '"'));
  }
}
