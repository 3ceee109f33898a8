package io.tenon.connect.sql;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

/**
 * Watermarks on several partitions, through shuffles and statements, and when partitions are idle.
 */
class WatermarksTest {
  private static final Duration IDLE = Duration.ofMinutes(1);
  private static final String SOURCE =
      "CREATE STREAM s (k STRING KEY, g STRING) WITH (VALUE_FORMAT='JSON');";
  private static final String WINDOW = " WINDOW TUMBLING (SIZE 10 SECONDS) GROUP BY g EMIT FINAL;";
  private static final String COUNTS =
      SOURCE + "CREATE TABLE r AS SELECT g, COUNT(*) AS n FROM s" + WINDOW;

  @Test
  void partitionThatIsReadLastIsNotLate() {
    LocalScript script =
        new LocalScript(2, COUNTS).play("s-0@1 a => {'g':'x'}", "s-0@99000 a => {'g':'x'}");
    assertThat(script.records("r")).isEmpty();

    script.restart().play("s-1@2 b => {'g':'x'}", "s-1@10000 b => {'g':'x'}");

    assertThat(script.windows("r", 1)).containsExactly("x@0 => {'n':2}");
    assertThat(script.records(LocalScript.LATE)).isEmpty();
  }

  @Test
  void idlePartitionHoldsNothingBackAndItsOldRecordsAreThenLate() {
    LocalScript script = new LocalScript(2, COUNTS).play("s-1@1 b => {'g':'x'}");
    script.pause(IDLE.minusSeconds(1)).play("s-0@15000 a => {'g':'x'}");
    assertThat(script.records("r")).isEmpty();

    script.pause(Duration.ofSeconds(1));
    assertThat(script.windows("r", 1)).containsExactly("x@0 => {'n':1}");

    script
        .restart()
        .play(
            "s-1@9999 late => {'g':'x'}",
            "s-1@10000 b => {'g':'x'}",
            "s-0@20000 a => {}",
            "s-1@20000 b => {}");
    assertThat(script.records(LocalScript.LATE)).containsExactly("late => {'g':'x'}");
    assertThat(script.windows("r", 1)).endsWith("x@10000 => {'n':2}");
  }

  @Test
  void partitionOfSkippedAndBadRecordsGoesIdle() {
    LocalScript script =
        new LocalScript(2, COUNTS).play("s-0@1 a => {'g':'x'}", "s-0@15000 a => {}");

    script
        .pause(IDLE.minusSeconds(1))
        .play("s-1@1 b => -", "s-1@1 b => nonsense")
        .pause(Duration.ofSeconds(1));

    assertThat(script.windows("r", 1)).containsExactly("x@0 => {'n':1}");
  }

  @Test
  void partitionWithUnreadRecordsIsNotIdle() {
    LocalScript script =
        new LocalScript(2, COUNTS).play("s-0@15000 a => {'g':'x'}").fill("s-1@1 b => {'g':'x'}");

    script.pause(IDLE.multipliedBy(9)).pause(IDLE);

    assertThat(script.records(LocalScript.LATE)).isEmpty();
    assertThat(script.windows("r", 1)).containsExactly("x@0 => {'n':1}");
  }

  @Test
  void whenAllAreIdleTimeStandsAtTheGreatestOrGoesOnWithTheClock() {
    String[] records = {"s-0@1 a => {'g':'x'}", "s-1@15000 b => {'g':'x'}"};

    assertThat(new LocalScript(3, COUNTS).play(records).pause(Duration.ofDays(1)).windows("r", 1))
        .containsExactly("x@0 => {'n':1}");

    LocalScript closing =
        new LocalScript(3, COUNTS, "idle.windows=Close", "idle.timeout.ms=1000").play(records);
    assertThat(closing.pause(Duration.ofMillis(4_999)).windows("r", 1)).hasSize(1);
    assertThat(closing.pause(Duration.ofMillis(1)).windows("r", 1)).hasSize(2);
  }

  @Test
  void watermarkPassesThroughAJoinAndTheNextStatement() {
    LocalScript script =
        new LocalScript(
                2,
                """
                CREATE STREAM s (k STRING KEY, n INT) WITH (VALUE_FORMAT='JSON');
                CREATE TABLE t (k STRING PRIMARY KEY, g STRING) WITH (VALUE_FORMAT='JSON');
                CREATE STREAM j AS SELECT s.k AS k, g FROM s JOIN t ON s.k = t.k;
                CREATE TABLE r AS SELECT g, COUNT(*) AS n FROM j\
                """
                    + WINDOW)
            .play(
                "t@0 a => {'g':'x'}",
                "s-0@1 a => {}",
                "s-0@50000 a => {}",
                "s-0@2 a => {'n':1}",
                "s-1@3 a => {}",
                "s-1@50000 none => {}");

    assertThat(script.windows("r", 1)).containsExactly("x@0 => {'n':2}");
    assertThat(script.records("j")).hasSize(4);
    assertThat(script.records(LocalScript.LATE)).containsExactly("a => {'n':1}");
  }

  @Test
  void streamThatMergesTwoOthersHasTheWatermarksOfBoth() {
    LocalScript script =
        new LocalScript(
                SOURCE
                    + """
                    CREATE STREAM other (k STRING KEY, g STRING) WITH (VALUE_FORMAT='JSON');
                    CREATE STREAM merged AS SELECT * FROM s;
                    CREATE TABLE r AS SELECT g, COUNT(*) AS n FROM merged\
                    """
                    + WINDOW
                    + "INSERT INTO merged SELECT * FROM other")
            .play(
                "s@1 a => {'g':'x'}",
                "s@50000 a => {}",
                "other@2 b => {'g':'x'}",
                "other@10000 b => {}");

    assertThat(script.windows("r", 1)).containsExactly("x@0 => {'n':2}");
    assertThat(script.records(LocalScript.LATE)).isEmpty();
  }

  @Test
  void recordThatIsLateForSeveralStatementsIsSentOnceAndServesTheOthers() {
    LocalScript script =
        new LocalScript(
                COUNTS
                    + ("CREATE TABLE q AS SELECT g, MAX(k) AS k FROM s" + WINDOW)
                    + "CREATE TABLE total AS SELECT g, COUNT(*) AS n FROM s GROUP BY g",
                "late.topic=tardy")
            .play("s@10000 a => {'g':'x'}", "s@1 b => {'g':'x'}");

    assertThat(script.messages("tardy")).singleElement().asString().contains("late for q and r");
    assertThat(script.table("total")).containsExactly("x => {'n':2}");
  }

  @Test
  void timestampColumnDrivesTheWatermarkAndABadRecordDoesNot() {
    LocalScript script =
        new LocalScript(
                """
                CREATE STREAM s (g STRING, at BIGINT, n INT) WITH (VALUE_FORMAT='JSON', TIMESTAMP='at');
                CREATE TABLE r AS SELECT g, SUM(10 / n) AS n FROM s\
                """
                    + WINDOW)
            .play(
                "s@99999 - => {'g':'x','at':1,'n':1}",
                "s@0 - => {'g':'x','at':99999,'n':0}",
                "s@0 - => {'g':'x','at':2,'n':2}",
                "s@0 - => {'at':10000}");

    assertThat(script.windows("r", 1)).containsExactly("x@0 => {'n':15}");
  }
}
