package io.tenon.connect.sql.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.sql.parser.StatementParser;
import io.tenon.connect.sql.physical.Fragment;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.planner.ScriptPlanner;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Version 1 of the stored plan, and the changes of a script that may go on from it. */
class StoredPlanTest {
  private static final Path FIXTURE = Path.of("src/test/resources/plan-format-1.json");
  private static final ApplicationNames NAMES = ApplicationNames.of("shop");

  private static final String SOURCES =
      """
      CREATE TABLE orders (id BIGINT PRIMARY KEY, status STRING, total DECIMAL(12,2), unread INT) WITH (FORMAT='JSON');
      CREATE STREAM clicks (page STRING, tags ARRAY<STRING>, at BIGINT) WITH (FORMAT='JSON', TIMESTAMP='at', START_FROM='latest');
      """;
  private static final String REVENUE =
      """
      CREATE TABLE revenue AS SELECT status, SUM(total) FILTER (WHERE total > 0) AS total,
        CASE WHEN COUNT(DISTINCT id) > 1 THEN STRUCT(n := CAST(1 AS BIGINT))->n END AS many FROM orders WHERE status <> 'it''s' GROUP BY status;
      """;
  private static final String CLICKS =
      """
      CREATE STREAM home AS SELECT * FROM clicks WHERE page = '/';
      CREATE TABLE tags WITH (STATE_TTL='7 days') AS SELECT tag, COUNT(*) AS n FROM (SELECT *, EXPLODE(tags) AS tag FROM clicks) GROUP BY tag;
      """;
  private static final String SCRIPT = SOURCES + REVENUE + CLICKS;

  /**
   * If this fails, running scripts would be refused after an upgrade. The format needs a new
   * version.
   */
  @Test
  void scriptStillHasThePlanOfTheFixture() throws IOException {
    StoredPlan plan = stored(plan(SCRIPT));
    assertThat(StoredPlan.read(Files.readAllBytes(FIXTURE)))
        .isEqualTo(plan)
        .isEqualTo(StoredPlan.read(plan.write()));
  }

  @Test
  void namesDoNotDependOnTheOrderOfStatements() {
    PhysicalPlan reordered = plan(SOURCES + CLICKS + REVENUE);

    assertThat(stored(reordered)).isEqualTo(stored(plan(SCRIPT)));
    assertThat(reordered.fragments())
        .extracting(Fragment::name)
        .containsExactly("merge-revenue.groups", "merge-tags.groups", "read-clicks", "read-orders");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          page = '/'           | page = '/home'            | true
          7 days               | 1 day                     | true
          unread INT           | other STRING              | true
          SUM(total)           | sum( /* all */ (TOTAL) )  | true
          (page STRING         | (more INT, page STRING    | true
          AS total,            | AS `TOTAL`,               | false
          TTL='7 days'         | TTL='7 days', WRAP_SINGLE_VALUE=false | false
          total > 0            | total > 1                 | false
          status <> 'it''s'    | TRUE                      | false
          DECIMAL(12,2)        | DECIMAL(12,3)             | false
          id BIGINT            | id STRING                 | false
          START_FROM='latest'  | START_FROM='earliest'     | false
          WITH (STATE_TTL='7 days') | ~~                   | false
          STREAM home          | STREAM start              | false
          STREAM home          | VIEW home                 | false
          """)
  void changeIsRefusedUnlessTheStateStaysRight(String from, String to, boolean accepted)
      throws IOException {
    StoredPlan stored = StoredPlan.read(Files.readAllBytes(FIXTURE));
    assertThat(SCRIPT).contains(from);

    Throwable refusal =
        org.assertj.core.api.Assertions.catchThrowable(
            () -> stored.requireCompatible(plan(SCRIPT.replace(from, to)), NAMES));

    assertThat(refusal == null ? "accepted" : refusal.getMessage())
        .contains(accepted ? "accepted" : "reset its offsets");
  }

  @Test
  void laterVersionIsRefused() {
    assertThatThrownBy(() -> StoredPlan.read("{\"version\":2}".getBytes(UTF_8)))
        .hasMessageContaining("upgrade this worker");
  }

  private static StoredPlan stored(PhysicalPlan plan) {
    return StoredPlan.of(
        plan,
        StoredPlan.shufflesOf(plan, topic -> 3),
        Map.of("orders", 3),
        Map.of("orders", List.of(0L, 7L, 9L), "clicks", List.of(5L)),
        Map.of(NAMES.changelogTopic("orders.rows"), "5Hq3JwL0QWa0n3YxkP1u_g"),
        Map.of("revenue", "kL9mXc2RT6y4b7VdE0sA-w"));
  }

  private static PhysicalPlan plan(String script) {
    return new PhysicalPlan(ScriptPlanner.plan(StatementParser.parseScript(script, false)));
  }
}
