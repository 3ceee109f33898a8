package io.tenon.connect.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.stream.IntStream;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Joins of a stream with a table or with another stream. Times are in milliseconds. */
class StreamJoinsTest {
  private static final String SOURCES =
      """
      CREATE STREAM s (id INT KEY, ref INT, n INT) WITH (FORMAT='JSON');
      CREATE STREAM p (id BIGINT KEY, paid INT) WITH (FORMAT='JSON');
      CREATE TABLE t (id BIGINT PRIMARY KEY, name STRING) WITH (FORMAT='JSON');
      """;
  private static final String ENRICH =
      "CREATE STREAM r AS SELECT ref, n, name FROM s LEFT JOIN t ON ref = t.id";
  private static final String AS_OF =
      "CREATE STREAM r AS SELECT ref, name FROM s LEFT JOIN t FOR SYSTEM_TIME AS OF s.ROWTIME ";

  @Test
  void backlogWaitsForTheTableAsItWasAtTheFirstStart() {
    LocalScript script =
        new LocalScript(2, SOURCES + ENRICH)
            .fill(
                "s@1 1 => {'ref':7}",
                "t-1@500 7 => {'name':'old'}",
                "t-1@900 7 => {'name':'lamp'}");
    // The stream is read and shuffled, and the join crashes, before the table has been touched.
    script.engine.step(count -> 0);
    script.engine.commit();
    while (script.engine.step(count -> 0)
        && script.engine.records("r.join-repartition").isEmpty()) {
      script.engine.commit();
    }
    script.restart();

    assertThat(script.records("r")).containsExactly("7 => {'n':null,'name':'lamp'}");
  }

  @Test
  void laterBacklogIsTakenInOrderOfTime() {
    LocalScript script = new LocalScript(2, SOURCES + ENRICH).play("s@0 0 => {}");

    script.fill(
        "t-1@10 7 => {'name':'a'}",
        "t-1@30 7 => {'name':'b'}",
        "t-1@50 7 => -",
        "s-0@10 1 => {'ref':7,'n':1}",
        "s-0@60 1 => {'ref':7,'n':4}",
        "s-1@29 2 => {'ref':7,'n':2}",
        "s-1@40 2 => {'ref':7,'n':3}");

    assertThat(script.records("r"))
        .containsExactlyInAnyOrder(
            "- => {'n':null,'name':null}",
            "7 => {'n':1,'name':'a'}",
            "7 => {'n':2,'name':'a'}",
            "7 => {'n':3,'name':'b'}",
            "7 => {'n':4,'name':null}");
  }

  @Test
  void liveRecordsDoNotWaitForAQuietSideWhateverTheirTimes() {
    LocalScript script =
        new LocalScript(SOURCES + ENRICH)
            .play(
                "t@900 7 => {'name':'a'}",
                "s@1 1 => {'ref':7}",
                "t@901 7 => {'name':'b'}",
                "s@2 1 => {'ref':7}",
                "s@9999 1 => {'ref':7}");

    assertThat(script.records("r"))
        .extracting(row -> row.replaceAll(".*:", ""))
        .containsExactly("'a'}", "'b'}", "'b'}");
  }

  @Test
  void streamWaitsForATableThatIsItselfBehindAShuffle() {
    LocalScript script =
        new LocalScript(
                SOURCES
                    + """
                    CREATE VIEW totals AS SELECT id, SUM(paid) AS total FROM p GROUP BY id;
                    CREATE STREAM r AS SELECT ref, total FROM totals JOIN s ON ref = totals.id;
                    """)
            .play("s@0 0 => {}")
            .fill("p@1 7 => {'paid':2}", "p@2 7 => {'paid':3}", "s@3 1 => {'ref':7}");

    assertThat(script.records("r")).containsExactly("7 => {'total':5}");
  }

  @Test
  void asOfJoinsTheRowAsItWasAndWaitsForTheTablesWatermark() {
    LocalScript script =
        new LocalScript(SOURCES + AS_OF + "AS v ON ref = v.id")
            .play(
                "t@10 7 => {'name':'a'}",
                "t@30 7 => -",
                "t@20 7 => {'name':'b'}",
                "t@40 7 => {'name':'c'}")
            .restart()
            .play(
                "s@35 1 => {'ref':7}",
                "s@9 1 => {'ref':7}",
                "s@10 1 => {'ref':7}",
                "s@29 1 => {'ref':7}",
                "s@60 1 => {'ref':7}");
    assertThat(script.records("r"))
        .containsExactly(
            "7 => {'name':null}", "7 => {'name':null}", "7 => {'name':'a'}", "7 => {'name':'b'}");

    script.restart().play("t@55 7 => {'name':'d'}");
    assertThat(script.records("r")).hasSize(4);

    assertThat(script.pause(Duration.ofMinutes(1)).records("r")).endsWith("7 => {'name':'d'}");
  }

  @Test
  void asOfDeleteOfARowThatIsDatedLaterHidesIt() {
    LocalScript script =
        new LocalScript(
                SOURCES.replace(
                        "name STRING) WITH (", "name STRING, at BIGINT) WITH (TIMESTAMP='at', ")
                    + AS_OF
                    + "ON ref = t.id")
            .play(
                "t@1 7 => {'name':'a','at':3000}",
                "t@50 7 => -",
                "t@60 8 => {'at':9000}",
                "s@6000 1 => {'ref':7}");

    assertThat(script.records("r")).containsExactly("7 => {'name':null}");
  }

  @Test
  void asOfDropsTheVersionsThatOnlyALateRecordCouldAskFor() {
    LocalScript script =
        new LocalScript(SOURCES + AS_OF + "GRACE PERIOD 1 SECOND ON ref = t.id")
            .play(
                "t@10 7 => {'name':'a'}",
                "t@20 7 => {'name':'b'}",
                "t@30 8 => {'name':'x'}",
                "t@40 8 => -",
                "t@9000 9 => {}")
            .play("s@2000 1 => {'ref':7}", "s@15 1 => {'ref':7}");

    assertThat(script.records("r")).containsExactly("7 => {'name':'b'}");
    assertThat(script.records(LocalScript.LATE)).hasSize(1);
    assertThat(script.stored("r.join")).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "INNER | 1:1 1:2",
        "LEFT | 1:1 1:2 2:null null:null",
        "RIGHT OUTER | 1:1 1:2 null:3 null:4",
        "FULL OUTER | 1:1 1:2 2:null null:null null:3 null:4"
      })
  void streamsJoinWithinTheirBoundsAndPadOnlyClosedWindows(String type, String expected) {
    LocalScript script =
        new LocalScript(
                SOURCES
                    + ("CREATE STREAM r AS SELECT CONCAT(COALESCE(CAST(n AS STRING), 'null'), ':',"
                        + " COALESCE(CAST(paid AS STRING), 'null')) AS pair FROM s "
                        + type)
                    + " JOIN p WITHIN (5 MILLISECONDS, 10 MILLISECONDS) GRACE PERIOD 20"
                    + " MILLISECONDS ON ref = p.id WHERE s.id IS NOT NULL OR paid > 0 PARTITION BY"
                    + " NULL")
            .play(
                "s@100 1 => {'ref':7,'n':1}",
                "s@100 2 => {'ref':8,'n':2}",
                "s@100 3 => {}",
                "p@111 7 => {'paid':3}")
            .restart()
            .play(
                "p@94 7 => {'paid':4}",
                "p@95 7 => {'paid':1}",
                "p@110 7 => {'paid':2}",
                "s@999 - => {}",
                "p@999 - => {}");

    assertThat(script.records("r"))
        .extracting(row -> row.split("'")[3])
        .containsExactlyInAnyOrder(expected.split(" "));
    assertThat(script.stored("r.join")).isZero();
  }

  @Test
  void hotKeyMatchesEveryPairOnceAcrossCrashesAndPadsTheRest() {
    LocalScript script =
        new LocalScript(
            SOURCES
                + "CREATE TABLE r AS SELECT s.id, COUNT(paid) AS pairs, COUNT(*) AS n FROM s LEFT"
                + " JOIN p WITHIN 1 SECOND GRACE PERIOD 0 SECONDS ON s.id = p.id AND n = paid GROUP"
                + " BY s.id");
    IntStream.range(0, 6_000).forEach(i -> script.fill("s@5 7 => {'n':" + i % 3 + "}"));
    script
        .play("p@6 7 => {'paid':0}")
        .fill("p@7 7 => {'paid':1}", "p@8 7 => {'paid':1}", "p@9999 - => {}", "s@9999 - => {}");

    do {
      script.engine.commit();
      script.restart();
      script.engine.step(count -> count - 1);
    } while (script.engine.step(count -> 0)
        && script.engine.records("r.join-repartition").size() < 40);

    assertThat(script.table("r")).containsExactly("7 => {'pairs':6000,'n':8000}");
    assertThat(script.stored("r.join")).isZero();
  }

  @Test
  void withNoGraceAnOuterJoinPadsAtOnce() {
    LocalScript script =
        new LocalScript(
                SOURCES
                    + "CREATE STREAM r AS SELECT p.id AS id, paid FROM s LEFT JOIN p WITHIN 1 HOUR"
                    + " ON s.id = p.id")
            .play("s@1 7 => {}", "p@2 7 => {'paid':1}");

    assertThat(script.records("r")).containsExactly("7 => {'paid':null}", "7 => {'paid':1}");
  }

  @Test
  void oneSideNeverMakesTheOtherLateButAnIdleOneLetsItsWindowsClose() {
    LocalScript script =
        new LocalScript(
                SOURCES
                    + "CREATE STREAM r AS SELECT s.id, paid FROM s LEFT JOIN p WITHIN 1 SECOND"
                    + " GRACE PERIOD 0 SECONDS ON s.id = p.id")
            .play("s@1 7 => {}", "s@2 8 => {}", "s@9999999 9 => {}", "p@5 7 => {'paid':1}");
    assertThat(script.records("r")).containsExactly("7 => {'paid':1}");

    assertThat(script.pause(Duration.ofMinutes(1)).records("r"))
        .containsExactly("7 => {'paid':1}", "8 => {'paid':null}");
  }

  @Test
  void matchAfterItsPartnersWindowHasClosedIsReportedAndNeverFollowsAPaddedRow() {
    LocalScript script =
        new LocalScript(
                SOURCES
                    + "CREATE STREAM r AS SELECT s.id, paid FROM s LEFT JOIN p WITHIN 10"
                    + " MILLISECONDS GRACE PERIOD 0 SECONDS ON s.id = p.id")
            .play("s@0 7 => {}", "s@11 1 => {}", "p@11 2 => {}", "p@10 7 => {'paid':1}");

    assertThat(script.records("r")).containsExactly("7 => {'paid':null}");
    assertThat(script.records(LocalScript.LATE)).containsExactly("s-0@0 with p-0@1 => -");
  }

  @Test
  void starNamesColumnsAfterTheirRelationsAndAFullJoinHasASyntheticKey() {
    LocalScript script =
        new LocalScript(
                SOURCES
                    + """
                    CREATE STREAM r AS SELECT * FROM s a JOIN t ON a.ref = t.id;
                    CREATE STREAM q AS SELECT a.*, t.id, name FROM s a JOIN t ON t.id = a.n + 1;
                    CREATE STREAM f AS SELECT * FROM s FULL JOIN p WITHIN 1 SECOND ON s.id = p.id;
                    """)
            .play("t@0 7 => {'name':'x'}", "s@1 1 => {'ref':7,'n':6}");

    assertThat(script.records("r"))
        .containsExactly("7 => {'a_id':1,'a_n':6,'t_id':7,'t_name':'x'}");
    assertThat(script.records("q")).containsExactly("7 => {'a_id':1,'a_ref':7,'a_n':6,'name':'x'}");
    assertThat(script.records("f"))
        .containsExactly("1 => {'s_id':1,'s_ref':7,'s_n':6,'p_id':null,'p_paid':null}");
  }

  @Test
  void threeWayJoinKeepsTheFirstStreamsHeadersAndTheLatestTime() {
    LocalScript script =
        new LocalScript(
                SOURCES
                    + "CREATE STREAM r AS SELECT ref, paid, name, p.ROWTIME AS at FROM s JOIN p"
                    + " WITHIN 1 SECOND ON s.id = p.id JOIN t ON ref = t.id")
            .play("t@0 7 => {'name':'x'}", "p@20 1 => {'paid':5}");
    script.engine.append(
        "s",
        "1".getBytes(UTF_8),
        "{\"ref\":7}".getBytes(UTF_8),
        10,
        new RecordHeaders().add("trace", new byte[] {4}));

    assertThat(script.records("r")).containsExactly("7 => {'paid':5,'name':'x','at':20}");
    assertThat(script.engine.records("r").get(0).timestamp()).isEqualTo(20);
    assertThat(script.engine.records("r").get(0).headers().lastHeader("trace").value())
        .containsExactly(4);
  }

  @Test
  void joinedRowThatCannotBeComputedIsDeadLetteredWithItsRecordsPosition() {
    LocalScript script =
        new LocalScript(
                SOURCES
                    + "CREATE STREAM r AS SELECT ref, 6 / (n - LEN(name)) AS x FROM s JOIN t ON ref"
                    + " = t.id")
            .play("t@0 7 => {'name':'x'}", "s@1 1 => {'ref':7,'n':1}", "s@2 1 => {'ref':7,'n':3}");

    assertThat(script.records("r")).containsExactly("7 => {'x':3}");
    assertThat(script.records(LocalScript.DEAD)).containsExactly("s-0@0 => -");
  }
}
