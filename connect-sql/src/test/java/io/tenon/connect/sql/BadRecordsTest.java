package io.tenon.connect.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.connect.errors.ConnectException;
import org.junit.jupiter.api.Test;

/** A bad record is dead-lettered once, and changes no statement's state. */
class BadRecordsTest {
  private static final String RATIOS =
      """
      CREATE TABLE src (id STRING PRIMARY KEY, g STRING, a INT, b INT) WITH (VALUE_FORMAT='JSON');
      CREATE TABLE sums AS SELECT g, SUM(a) AS a, SUM(b) AS b FROM src GROUP BY g;
      CREATE TABLE ratios AS SELECT g, a / b AS ratio FROM sums;
      CREATE TABLE best WITH (FORMAT='JSON') AS SELECT MAX(ratio) AS ratio, COUNT(*) AS n FROM ratios;
      """;

  @Test
  void recordThatOneStatementCannotComputeReachesNoStatement() {
    LocalScript script =
        new LocalScript(
                """
                CREATE STREAM events (id STRING KEY, n INT, more ARRAY<INT>) WITH (KAFKA_TOPIC='src', VALUE_FORMAT='JSON');
                CREATE TABLE latest (id STRING PRIMARY KEY, n INT) WITH (KAFKA_TOPIC='src', VALUE_FORMAT='JSON');
                CREATE TABLE counts AS SELECT id, COUNT(*) AS c FROM events GROUP BY id;
                CREATE TABLE sums AS SELECT id, SUM(n) AS n FROM latest GROUP BY id;
                CREATE STREAM shares AS SELECT id, n / EXPLODE(more) AS share FROM events;
                """)
            .send(
                "src",
                "k => {'n':6,'more':[2]}",
                "k => {'n':100,'more':[5,0]}",
                "k => {'n':'x'}",
                "\\ud800 => 7",
                "k => {'n':1}");

    assertThat(script.records("counts")).containsExactly("k => {'c':1}", "k => {'c':2}");
    assertThat(script.records("sums")).containsExactly("k => {'n':6}", "k => {'n':1}");
    assertThat(script.records("shares")).containsExactly("k => {'share':3}");
    assertThat(script.errors())
        .hasSize(3)
        .first()
        .asString()
        .startsWith("src-0@1: at line 5, column 36, n / EXPLODE(more): division by zero");
  }

  @Test
  void textThatCannotBeStoredIsABadRecord() {
    LocalScript script =
        new LocalScript(RATIOS)
            .send(
                "src",
                "1 => {'g':'\\ud800','a':1,'b':1}",
                "2 => {'g':'" + "x".repeat(4 << 20) + "'}");

    assertThat(script.records("sums")).isEmpty();
    assertThat(script.errors()).hasSize(2);
  }

  @Test
  void groupWhoseRowCannotBeComputedIsAbsentFromThatStatementUntilItCanBe() {
    LocalScript script =
        new LocalScript(RATIOS)
            .send(
                "src",
                "1 => {'g':'x','a':6,'b':2}",
                "2 => {'g':'y','a':1,'b':1}",
                "1 => {'g':'x','a':6,'b':0}");

    assertThat(script.table("sums")).containsExactly("x => {'a':6,'b':0}", "y => {'a':1,'b':1}");
    assertThat(script.table("ratios")).containsExactly("y => {'ratio':1}");
    assertThat(script.table("best")).containsExactly("1 => {'ratio':1,'n':1}");
    assertThat(script.records(LocalScript.DEAD)).containsExactly("x => -");
    assertThat(script.errors()).singleElement().asString().startsWith("a row of ratios: at line 3");

    script.send("src", "1 => {'g':'x','a':7,'b':0}", "1 => {'g':'x','a':8,'b':1}");

    assertThat(script.table("best")).containsExactly("1 => {'ratio':8,'n':2}");
  }

  @Test
  void withoutToleranceTheTaskFailsAndSaysHowToGoOn() {
    LocalScript script = new LocalScript(RATIOS, "errors.tolerance=none");

    assertThatThrownBy(() -> script.send("src", "1 => {'a':'x'}"))
        .isExactlyInstanceOf(ConnectException.class)
        .hasMessageContainingAll("src-0@0", "errors.tolerance=all");
  }
}
