package io.tenon.connect.sql;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.sql.function.AggregateFunction;
import io.tenon.shaded.kafka.common.serialization.StringSerializer;
import io.tenon.shaded.kafka.streams.kstream.SessionWindowedSerializer;
import io.tenon.shaded.kafka.streams.kstream.TimeWindowedSerializer;
import io.tenon.shaded.kafka.streams.kstream.Windowed;
import io.tenon.shaded.kafka.streams.kstream.internals.SessionWindow;
import io.tenon.shaded.kafka.streams.kstream.internals.TimeWindow;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Tumbling, hopping and session windows. Times are in milliseconds. */
class WindowsTest {
  private static final String SOURCE =
      "CREATE STREAM s (k STRING KEY, n INT) WITH (VALUE_FORMAT='JSON');";

  @Test
  void tumblingWindowsSendEachChangeUnderStreamsKeys() {
    LocalScript script =
        windowed("WINDOWSTART AS a, WINDOWEND AS z, SUM(n) AS n", "TUMBLING (SIZE 1 SECOND)", "")
            .play("s@999 a => {'n':1}", "s@1000 a => {'n':2}", "s@0 a => {'n':4}");

    assertThat(script.windows("r", 1))
        .containsExactly(
            "a@0 => {'a':0,'z':1000,'n':1}",
            "a@1000 => {'a':1000,'z':2000,'n':2}",
            "a@0 => {'a':0,'z':1000,'n':5}");
    assertThat(script.engine.records("r").get(1).key())
        .isEqualTo(
            new TimeWindowedSerializer<>(new StringSerializer())
                .serialize("r", new Windowed<>("a", new TimeWindow(1000, 2000))));
  }

  @Test
  void emitFinalSendsEveryClosedWindowOnceAcrossRestarts() {
    LocalScript script =
        windowed(
                "COUNT(*) AS n",
                "TUMBLING (SIZE 10 MILLISECONDS, GRACE PERIOD 5 MILLISECONDS)",
                "HAVING k <> 'c' EMIT FINAL")
            .play("s@1 a => {}", "s@2 b => {}", "s@3 c => {}", "s@14 a => {}", "s@9 a => {}");
    assertThat(script.windows("r", 1)).isEmpty();

    script.restart().play("s@15 x => {}").restart().play("s@9 a => {}", "s@100 x => {}");

    assertThat(script.windows("r", 1))
        .containsExactly("a@0 => {'n':2}", "b@0 => {'n':1}", "a@10 => {'n':1}", "x@10 => {'n':1}");
    assertThat(script.records(LocalScript.LATE)).containsExactly("a => {}");
    assertThat(script.messages(LocalScript.LATE))
        .singleElement()
        .asString()
        .startsWith("s-0@6: it is late for r: ");
  }

  @Test
  void unstatedGraceIsADayOrNoneUnderEmitFinal() {
    String[] records = {"s@86400999 a => {}", "s@1 b => {}", "s@86401000 a => {}", "s@1 c => {}"};

    assertThat(
            windowed("COUNT(*) AS n", "TUMBLING (SIZE 1 SECOND)", "")
                .play(records)
                .records(LocalScript.LATE))
        .containsExactly("c => {}");
    assertThat(
            windowed("COUNT(*) AS n", "TUMBLING (SIZE 1 SECOND)", "EMIT FINAL")
                .play(records)
                .records(LocalScript.LATE))
        .hasSize(2);
  }

  @Test
  void partlyLateRecordCountsInItsOpenHoppingWindows() {
    LocalScript script =
        windowed(
                "COUNT(DISTINCT n) AS n",
                "HOPPING (SIZE 30 MILLISECONDS, ADVANCE BY 10 MILLISECONDS)",
                "EMIT FINAL")
            .play("s@25 a => {'n':1}", "s@30 a => {'n':1}", "s@29 a => {'n':2}", "s@999 z => {}");

    assertThat(script.windows("r", 1))
        .containsExactly("a@0 => {'n':1}", "a@10 => {'n':2}", "a@20 => {'n':2}", "a@30 => {'n':1}");
    assertThat(script.records(LocalScript.LATE)).containsExactly("a => {'n':2}");
  }

  @Test
  void overlappingWindowsShareOneSliceInTheShuffle() {
    LocalScript script =
        windowed("COUNT(*) AS n", "HOPPING (SIZE 100 SECONDS, ADVANCE BY 1 SECOND)", "");
    IntStream.range(0, 1000).forEach(i -> script.fill("s@" + (500_000 + i) + " a => {}"));

    assertThat(script.windows("r", 1)).hasSize(100).allMatch(row -> row.endsWith("{'n':1000}"));
    assertThat(
            script.engine.records("r.windows-repartition").stream()
                .mapToInt(block -> block.value().length)
                .sum())
        .isLessThan(100);
  }

  @Test
  void mergedSessionsRetractThoseThatTheyReplace() {
    LocalScript script =
        windowed("COLLECT_LIST(n) AS l, COUNT(DISTINCT n) AS d", "SESSION (10 MILLISECONDS)", "")
            .play("s@0 a => {'n':1}", "s@20 a => {'n':2}", "s@31 a => {'n':3}")
            .restart()
            .play("s@10 a => {'n':1}", "s@5 a => {'n':4}");

    assertThat(script.windows("r", 2))
        .containsExactly(
            "a@0..0 => {'l':[1],'d':1}",
            "a@20..20 => {'l':[2],'d':1}",
            "a@31..31 => {'l':[3],'d':1}",
            "a@0..0 => -",
            "a@20..20 => -",
            "a@0..20 => {'l':[1,2,1],'d':2}",
            "a@0..20 => {'l':[1,2,1,4],'d':3}");
    assertThat(script.engine.records("r").get(5).key())
        .isEqualTo(
            new SessionWindowedSerializer<>(new StringSerializer())
                .serialize("r", new Windowed<>("a", new SessionWindow(0, 20))));
  }

  /** The last record joins two sessions, and each record is in a slice of its own. */
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "SESSION (10 MILLISECONDS) | 2 | a@0..22",
        "HOPPING (SIZE 30 MILLISECONDS, ADVANCE BY 1 MILLISECOND) | 1 | a@0",
        "TUMBLING (SIZE 1 HOUR) | 1 | a@0"
      })
  void everyAggregateGivesInAWindowWhatItGivesWithoutOne(String window, int bounds, String key) {
    String items =
        """
        COUNT(n), COUNT_DISTINCT(n), SUM(n), SUM_LIST(ARRAY[n, 1]), AVG(n), MIN(n), MAX(n), TOPK(n, 3), TOPKDISTINCT(n, 3),
        EARLIEST_BY_OFFSET(n), LATEST_BY_OFFSET(n, 2), COLLECT_LIST(n), COLLECT_SET(n), HISTOGRAM(CAST(n AS STRING)), ATTR(n / 9),
        STDDEV_SAMP(n), STDDEV_SAMPLE(n), CORRELATION(n, ROWTIME), SUM(n) FILTER (WHERE n > 2)
        """;
    String[] records = {
      "s@0 a => {'n':3}",
      "s@22 a => {'n':1}",
      "s@20 a => {'n':3}",
      "s@2 a => {'n':8}",
      "s@11 a => {'n':2}"
    };
    String whole =
        new LocalScript(SOURCE + "CREATE TABLE r AS SELECT k, " + items + " FROM s GROUP BY k")
            .play(records)
            .table("r")
            .get(0);

    assertThat(windowed(items, window, "").play(records).windows("r", bounds))
        .contains(key + whole.substring(1));
    assertThat(Stream.of(AggregateFunction.values()))
        .allSatisfy(function -> assertThat(items).contains(function.name() + "("));
  }

  @Test
  void finalSessionIsCorrectedByARecordThatIsNotLate() {
    LocalScript script =
        windowed("COUNT(*) AS n", "SESSION (10 MILLISECONDS)", "EMIT FINAL")
            .play("s@0 a => {}", "s@10 b => {}");
    assertThat(script.windows("r", 2)).isEmpty();

    script.play("s@11 b => {}", "s@1 a => {}", "s@0 a => {}", "s@99 c => {}");

    assertThat(script.windows("r", 2))
        .containsExactly(
            "a@0..0 => {'n':1}", "a@0..0 => -", "a@0..1 => {'n':2}", "b@10..11 => {'n':2}");
    assertThat(script.records(LocalScript.LATE)).hasSize(1);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "TUMBLING (SIZE 1 SECOND, RETENTION 1 MINUTE, GRACE PERIOD 1 SECOND) | EMIT FINAL",
        "HOPPING (SIZE 2 SECONDS, ADVANCE BY 1 SECOND, RETENTION 1 MINUTE) | EMIT CHANGES",
        "SESSION (1 SECOND, RETENTION 1 MINUTE, GRACE PERIOD 0 SECONDS) | EMIT FINAL",
        "SESSION (1 SECOND, RETENTION 1 MINUTE) | EMIT CHANGES"
      })
  void stateIsKeptForItsRetentionAndThenDropped(String window, String emit) {
    LocalScript script =
        new LocalScript(
                SOURCE
                    + "CREATE TABLE r AS SELECT k, COUNT(DISTINCT n) FROM s WINDOW "
                    + window
                    + " WHERE k <> 'tick' GROUP BY k "
                    + emit)
            .play("s@5000 a => {'n':1}", "s@9000 a => {'n':2}", "s@50000 tick => {}");
    assertThat(script.stored("r.windows")).isGreaterThanOrEqualTo(4);
    List<String> results = script.records("r");

    script.restart().play("s@70001 tick => {}");

    assertThat(script.stored("r.windows")).isZero();
    assertThat(script.records("r")).isNotEmpty().isEqualTo(results);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      value = {
        "TUMBLING (SIZE 10 MILLISECONDS) | WINDOW_TYPE='Tumbling', WINDOW_SIZE='10 MILLISECONDS' |"
            + " 1 | a@10 => {'z':20,'n':2}",
        "SESSION (10 MILLISECONDS) | WINDOW_TYPE='SESSION' | 2 | a@12..15 => {'z':15,'n':2}"
      })
  void windowedTopicIsASource(String window, String properties, int bounds, String last) {
    LocalScript script =
        new LocalScript(
                SOURCE
                    + ("CREATE TABLE r AS SELECT k, COUNT(*) AS n FROM s WINDOW "
                        + window
                        + " GROUP BY k;")
                    + ("CREATE TABLE again (k STRING PRIMARY KEY, n BIGINT) WITH (KAFKA_TOPIC='r',"
                        + " VALUE_FORMAT='JSON', "
                        + properties
                        + ");")
                    + "CREATE TABLE copy AS SELECT k, WINDOWEND AS z, n FROM again;"
                    + "CREATE TABLE total AS SELECT k, SUM(n) AS n FROM again GROUP BY k")
            .play("s@0 a => {}", "s@12 a => {}", "s@15 a => {}");

    assertThat(script.windows("copy", bounds)).last().isEqualTo(last);
    assertThat(script.table("total")).containsExactly("a => {'n':3}");
  }

  @Test
  void laterStepsDropTheirStateWithTheWindows() {
    LocalScript script =
        new LocalScript(
                SOURCE
                    + """
                    CREATE TABLE counts AS SELECT k, WINDOWSTART AS ws, COUNT(*) AS n FROM s
                      WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) WHERE k <> 'tick' GROUP BY k;
                    CREATE VIEW sums AS SELECT k, SUM(n) AS total FROM s
                      WINDOW TUMBLING (SIZE 1 SECOND, GRACE PERIOD 0 SECONDS) WHERE k <> 'tick' GROUP BY k;
                    CREATE TABLE most WITH (FORMAT='JSON') AS SELECT ws, MAX(n) AS n FROM counts GROUP BY ws;
                    CREATE TABLE pair AS SELECT c.k AS k, n, total FROM counts c JOIN sums ON c.k = sums.k;
                    CREATE VIEW tops AS SELECT WINDOWSTART AS ws, MAX(n) AS most FROM counts GROUP BY WINDOWSTART;
                    CREATE TABLE ranked AS SELECT k, n, most FROM counts c JOIN tops ON c.ws = tops.ws;
                    """)
            .play(
                "s@0 a => {'n':5}", "s@1 a => {'n':5}", "s@1000 a => {'n':7}", "s@9000 tick => {}");

    assertThat(script.table("most")).containsExactly("0 => {'n':2}", "1000 => {'n':1}");
    assertThat(script.windows("pair", 1))
        .endsWith("a@0 => {'n':2,'total':10}", "a@1000 => {'n':1,'total':7}");
    assertThat(script.windows("ranked", 1))
        .endsWith("a@0 => {'n':2,'most':2}", "a@1000 => {'n':1,'most':1}");
    assertThat(
            Stream.of("most.groups", "pair.join", "ranked.rekey", "ranked.join")
                .map(script::stored))
        .containsExactly(0L, 0L, 0L, 0L);
  }

  @ParameterizedTest
  @CsvSource({
    "b.WINDOWSTART = a.WINDOWSTART - 50, 15",
    "a.WINDOWSTART = b.WINDOWSTART + 50, 15",
    "b.ws = a.ws + 50, 15",
    "a.ws = b.WINDOWEND, 19",
    "a.ws = b.ws, 20"
  })
  void windowIsJoinedToAnotherWindowLiveAndInABacklog(String windows, int rows) {
    String sql =
        SOURCE
            + "CREATE VIEW w AS SELECT k, WINDOWSTART AS ws, COUNT(*) AS n FROM s WINDOW TUMBLING"
            + " (SIZE 10 MILLISECONDS) GROUP BY k EMIT FINAL;"
            + ("CREATE TABLE r AS SELECT a.k, COUNT(*) AS n FROM w a JOIN w b ON a.k = b.k AND "
                + windows
                + " GROUP BY a.k");
    String[] records =
        IntStream.rangeClosed(0, 20)
            .mapToObj(i -> "s@" + 10 * i + " a => {}")
            .toArray(String[]::new);

    assertThat(new LocalScript(sql).play(records).table("r"))
        .containsExactly("a => {'n':" + rows + "}")
        .isEqualTo(new LocalScript(sql).fill(records).table("r"));
  }

  @Test
  void closedWindowsFollowAnOrdinaryTableThatComesMuchLater() {
    LocalScript script =
        new LocalScript(
                SOURCE
                    + """
                    CREATE TABLE names (k STRING PRIMARY KEY, name STRING) WITH (VALUE_FORMAT='JSON');
                    CREATE VIEW w AS SELECT k, COUNT(*) AS n FROM s WINDOW TUMBLING (SIZE 1 SECOND) GROUP BY k EMIT FINAL;
                    CREATE TABLE r AS SELECT * FROM w JOIN names ON w.k = names.k;
                    """)
            .play("s@0 a => {}", "s@99000 b => {}", "names@99000 a => {'name':'A'}");

    assertThat(script.windows("r", 1))
        .containsExactly("a@0 => {'w_n':1,'names_k':'a','names_name':'A'}");
  }

  @Test
  void timeInAnotherUnitIsABadRecordAndClosesNothing() {
    LocalScript script =
        windowed("COUNT(*) AS n", "TUMBLING (SIZE 1 SECOND)", "EMIT FINAL")
            .play("s@1 a => {}", "s@1767225600000000 a => {}");

    assertThat(script.errors()).singleElement().asString().contains("after the year 9999");
    assertThat(script.records("r")).isEmpty();
  }

  private static LocalScript windowed(String items, String window, String rest) {
    return new LocalScript(
        SOURCE
            + "CREATE TABLE r AS SELECT k, "
            + items
            + " FROM s WINDOW "
            + window
            + " GROUP BY k "
            + rest);
  }
}
