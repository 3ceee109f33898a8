package io.tenon.connect.sql.deployment;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.sql.logical.LogicalPlan;
import io.tenon.connect.sql.parser.StatementParser;
import io.tenon.connect.sql.planner.ScriptPlanner;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The fingerprints by which a script knows the rows of VALUES that it has written. */
class ValueInserterTest {
  private static final String STREAM = "CREATE STREAM v (a INT, b INT) WITH (FORMAT='JSON');";
  private static final String TABLE =
      "CREATE TABLE v (a INT PRIMARY KEY, b INT) WITH (FORMAT='JSON');";

  /** If this fails, running scripts would write their rows again after an upgrade. */
  @Test
  void version1IsUnchanged() {
    assertThat(fingerprints(STREAM + "INSERT INTO v VALUES (1, 2)").toString())
        .isEqualTo(
            "{1/id/40f88ac0-2eba-3714-9eb2-2e9323d06c11/1=40f88ac0-2eba-3714-9eb2-2e9323d06c11}");
    assertThat(fingerprints(TABLE + "INSERT INTO v VALUES (1, 2)").toString())
        .isEqualTo(
            "{1/id/d55588ee-e705-3880-a466-3659342805b0=40f88ac0-2eba-3714-9eb2-2e9323d06c11}");
  }

  @Test
  void rowOfAStreamIsKnownByItsColumnsAndItsOccurrence() {
    Map<String, String> first = fingerprints(STREAM + "INSERT INTO v (a) VALUES (5)");

    assertThat(fingerprints(STREAM + "INSERT INTO v (b) VALUES (5)"))
        .doesNotContainKeys(first.keySet().toArray(String[]::new));
    assertThat(
            fingerprints(
                STREAM.replace("a INT", "c INT, A INT") + "INSERT INTO v (a) VALUES (5), (5)"))
        .hasSize(2)
        .containsAllEntriesOf(first);
  }

  @Test
  void editedRowOfATableHasTheSameNameAndAnotherHash() {
    Map<String, String> first = fingerprints(TABLE + "INSERT INTO v VALUES (1, 1)");

    assertThat(fingerprints(TABLE + "INSERT INTO v VALUES (1, 2)"))
        .containsOnlyKeys(first.keySet())
        .isNotEqualTo(first);
  }

  private static Map<String, String> fingerprints(String script) {
    List<LogicalPlan.InsertedRow> rows =
        ScriptPlanner.plan(StatementParser.parseScript(script, false)).insertedRows();
    return ValueInserter.hashesOf(rows, ValueInserter.namesOf(rows, topic -> "id"));
  }
}
