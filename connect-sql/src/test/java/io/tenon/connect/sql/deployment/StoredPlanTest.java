package io.tenon.connect.sql.deployment;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.tenon.connect.sql.config.SqlOptions;
import io.tenon.connect.sql.logical.TopicProperties;
import io.tenon.connect.sql.physical.Fragment;
import io.tenon.connect.sql.physical.PhysicalPlan;
import io.tenon.connect.sql.physical.PlanDescription;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each version of the stored plan, and the changes of a script that may go on from it. */
class StoredPlanTest {
  static final String SOURCES =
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
  private static final String EARLIER =
      """
      CREATE STREAM s (k STRING KEY, v INT) WITH (FORMAT='JSON');
      CREATE STREAM expired (k STRING KEY, v INT) WITH (FORMAT='JSON');
      CREATE TABLE t (k STRING PRIMARY KEY, v INT) WITH (FORMAT='JSON');
      CREATE TABLE copy AS SELECT k, v FROM t;
      CREATE TABLE sums AS SELECT k, SUM(v) AS v FROM expired GROUP BY k;
      CREATE TABLE hourly AS SELECT k, SUM(v) AS v FROM expired WINDOW TUMBLING (SIZE 1 HOUR) GROUP BY k;
      CREATE STREAM plain AS SELECT k, v FROM s;
      CREATE STREAM joined AS SELECT s.k AS k, t.v AS v FROM s JOIN t ON s.k = t.k;
      CREATE STREAM merged AS SELECT * FROM s;
      INSERT INTO merged SELECT * FROM expired;
      """;
  private static final String LATER =
      """
      CREATE TABLE visits AS SELECT page, COUNT(*) AS n FROM home WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY page;
      CREATE TABLE ranks AS SELECT n, COUNT(*) AS tags FROM tags GROUP BY n;
      """;

  /**
   * If this fails, running scripts would be refused after an upgrade. The format needs a new
   * version.
   */
  @Test
  void version1IsMigratedWithoutARevision() throws IOException {
    StoredPlan stored = fixture(1);
    StoredPlan migrated = submit(SCRIPT, stored);

    assertThat(change(SCRIPT, stored).isRevision()).isFalse();
    assertThat(migrated.applications().get(0))
        .usingRecursiveComparison()
        .ignoringFields("statements", "history")
        .isEqualTo(stored.applications().get(0));
    assertThat(migrated.applications().get(0).statements())
        .isEqualTo(submit(SCRIPT, StoredPlan.NONE).applications().get(0).statements());
    assertThatThrownBy(() -> change(SCRIPT.replace("total > 0", "total > 1"), stored))
        .hasMessageContaining("start it once as it was");
  }

  @Test
  void version2StillHasThePlanOfTheFixture() throws IOException {
    String edited =
        SCRIPT.replace("BY status;", "BY status HAVING COUNT(DISTINCT id) > 1;") + LATER;
    StoredPlan stored = submit(edited, submit(SCRIPT, fixture(1)));

    assertThat(fixture(2)).isEqualTo(stored).isEqualTo(StoredPlan.read(stored.write()));
    assertThat(change(edited, fixture(2)).isRevision()).isFalse();
  }

  @Test
  void laterVersionIsRefused() {
    assertThatThrownBy(() -> StoredPlan.read("{\"version\":4}".getBytes(UTF_8)))
        .hasMessageContaining("upgrade this worker");
  }

  @Test
  void namesDoNotDependOnTheOrderOfStatements() {
    ScriptChange reordered = change(SOURCES + CLICKS + REVENUE, submit(SCRIPT, StoredPlan.NONE));

    assertThat(reordered.isRevision()).isFalse();
    assertThat(reordered.kept().values().iterator().next().fragments())
        .extracting(Fragment::name)
        .containsExactly("merge-revenue.groups", "merge-tags.groups", "read-clicks", "read-orders");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          page = '/'           | page = '/home'            | accepted
          7 days               | 1 day                     | accepted
          unread INT           | other STRING              | accepted
          SUM(total)           | sum( /* all */ (TOTAL) )  | accepted
          (page STRING         | (more INT, page STRING    | accepted
          AS total,            | AS `TOTAL`, 1 AS one,     | accepted
          id) > 1              | id) > 2                   | accepted
          BY status;           | BY status HAVING COUNT(DISTINCT id) > 5; | accepted
          tag FROM clicks)     | tag FROM clicks WHERE page > '') | accepted
          EXPLODE(tags)        | UCASE(EXPLODE(tags))      | find by their key
          SELECT *, EXPLODE    | SELECT *, 1 AS one, EXPLODE | accepted
          STREAM home          | STREAM start              | accepted
          STREAM home          | VIEW home                 | accepted
          TTL='7 days'         | TTL='7 days', WRAP_SINGLE_VALUE=false | tags cannot go on from its state, because its topic, its formats or its key
          SELECT tag,          | SELECT tag AS label,      | its topic, its formats or its key
          total > 0            | total > 1                 | revenue cannot go on from its state, because a GROUP BY
          BY status;           | BY status HAVING MAX(id) > 5; | the aggregates or their order
          status <> 'it''s'    | TRUE                      | could no longer retract
          DECIMAL(12,2)        | DECIMAL(12,3)             | the stored rows of the topic orders
          id BIGINT            | id STRING                 | the stored rows of the topic orders
          START_FROM='latest'  | START_FROM='earliest'     | no longer reads the topic clicks in the same way
          TIMESTAMP='at',      | ~~                        | a TIMESTAMP
          WITH (STATE_TTL='7 days') | ~~                   | STATE_TTL
          """)
  void editIsRefusedUnlessTheStateStaysRight(String from, String to, String outcome) {
    StoredPlan stored = submit(SCRIPT, StoredPlan.NONE);
    assertThat(SCRIPT).contains(from);

    Throwable refusal = catchThrowable(() -> change(SCRIPT.replace(from, to), stored));

    assertThat(refusal == null ? "accepted" : refusal.getMessage())
        .contains(outcome)
        .containsAnyOf("accepted", "give it a new name");
  }

  @Test
  void newStatementsReadTablesFromTheirTopicsAndComputeAWindowsStreamAgain() {
    ScriptChange change = change(SCRIPT + LATER, submit(SCRIPT, StoredPlan.NONE));

    assertThat(change.addedPlan().fragments())
        .extracting(Fragment::name)
        .containsExactly("merge-ranks.groups", "merge-visits.windows", "read-clicks", "read-tags");
    assertThat(
            change(
                    SCRIPT + "CREATE STREAM copy AS SELECT * FROM home",
                    submit(SCRIPT, StoredPlan.NONE))
                .addedPlan()
                .fragments())
        .extracting(Fragment::name)
        .containsExactly("read-home");
  }

  @Test
  void removedStatementLeavesTheStoresOfTheOthersAsTheyAre() {
    String kept =
        SOURCES
            + "CREATE TABLE states AS SELECT status, COUNT(*) AS n FROM orders GROUP BY status;";
    String script =
        kept
            + REVENUE
            + "CREATE STREAM named AS SELECT page, n FROM clicks c JOIN states s ON c.page ="
            + " s.status;";
    StoredPlan stored = submit(script, StoredPlan.NONE);
    PhysicalPlan before = change(script, stored).kept().values().iterator().next();
    PhysicalPlan after = change(kept, stored).kept().values().iterator().next();

    assertThat(after.neededColumns(after.scans().get(0)))
        .isEqualTo(before.neededColumns(before.scans().get(0)));
    assertThat(after.tellsSendersApart(after.shuffles().get(0))).isTrue();
    assertThat(submit(kept, stored).obsoleteTopics())
        .containsExactly(
            "tenon-sql-shop-named.join-changelog", "tenon-sql-shop-named.join-repartition",
            "tenon-sql-shop-revenue.groups-changelog", "tenon-sql-shop-revenue.groups-repartition");
  }

  @Test
  void refusalNamesTheStatementThatNeedsAColumnWhichIsNotStored() {
    String script = SCRIPT + "CREATE TABLE copy AS SELECT id, status FROM orders;";
    StoredPlan stored = submit(script, StoredPlan.NONE);

    assertThat(change(script.replace("id, status FROM", "id, total FROM"), stored).isRevision())
        .isTrue();
    assertThatThrownBy(() -> change(script.replace("id, status FROM", "id, unread FROM"), stored))
        .hasMessageContaining("the statement copy cannot");
  }

  @Test
  void computedColumnOfATableThatIsAggregatedMayNotChangeEvenIfTheAggregateIgnoresIt() {
    String script =
        SOURCES
            + "CREATE TABLE a AS SELECT id, status, 1 / total AS share FROM orders;"
            + "CREATE TABLE b AS SELECT status, COUNT(*) AS n FROM a GROUP BY status;";
    StoredPlan stored = submit(script, StoredPlan.NONE);

    assertThat(
            change(
                    script.replace("status, 1 / total AS share", "1 / total AS share, status"),
                    stored)
                .isRevision())
        .isTrue();
    assertThat(change(script.replace("AS share", "AS share, total"), stored).isRevision()).isTrue();
    assertThatThrownBy(() -> change(script.replace("1 / total", "1 + total"), stored))
        .hasMessageContaining("could no longer retract");
  }

  @Test
  void insertThatWouldTakeAnothersNameIsRefused() {
    String head = SOURCES + "CREATE STREAM kept (page STRING) WITH (FORMAT='JSON');";
    String first = "INSERT INTO kept SELECT page FROM clicks WHERE page = 'a';";
    String second = first.replace("'a'", "'b'");
    StoredPlan stored = submit(head + first, StoredPlan.NONE);

    assertThat(change(head + first + second, stored).added().statements())
        .containsExactly("kept_from_clicks_2");
    assertThatThrownBy(() -> change(head + second + first, stored))
        .hasMessageContaining("QUERY_ID='kept_from_clicks'");
    assertThatThrownBy(() -> change(head + second, submit(head + first + second, stored)))
        .hasMessageContaining("QUERY_ID='kept_from_clicks_2'");
  }

  @Test
  void insertIntoAResultThatIsReadDirectlyNeedsItsReadersRebuilt() {
    String script =
        SCRIPT + "CREATE TABLE pages AS SELECT page, COUNT(*) AS n FROM home GROUP BY page;";
    String insert = "INSERT INTO home SELECT * FROM clicks WHERE page = '/index';";
    StoredPlan stored = submit(script, StoredPlan.NONE);

    assertThatThrownBy(() -> change(script + insert, stored))
        .hasMessageContaining("pages cannot")
        .hasMessageContaining("an INSERT INTO");
    assertThat(change(script.replace("pages", "pages2") + insert, stored).added().statements())
        .containsExactly("home_from_clicks", "pages2");
  }

  @Test
  void applicationsAreLimited() {
    StringBuilder script = new StringBuilder(SOURCES);
    StoredPlan stored = StoredPlan.NONE;
    for (int i = 0; i < 16; i++) {
      stored =
          submit(
              script.append("CREATE STREAM s" + i + " AS SELECT * FROM clicks;").toString(),
              stored);
    }
    StoredPlan full = stored;

    assertThatThrownBy(() -> change(script + REVENUE, full))
        .hasMessageContaining("on 16 occasions");
  }

  @Test
  void addedWindowMayNotComputeARandomColumnAgain() {
    String script = SOURCES + "CREATE STREAM tagged AS SELECT page, UUID() AS id FROM clicks;";
    StoredPlan stored = submit(script, StoredPlan.NONE);
    BinaryOperator<String> window =
        (column, from) ->
            "CREATE TABLE w AS SELECT page, MAX(%s) FROM %s WINDOW TUMBLING (SIZE 1 MINUTE) GROUP BY page;"
                .formatted(column, from);
    String declared =
        "CREATE STREAM again (page STRING, id STRING) WITH (KAFKA_TOPIC='tagged', FORMAT='JSON');";

    assertThatThrownBy(() -> change(script + window.apply("id", "tagged"), stored))
        .hasMessageContainingAll(
            "UUID() gives another result", "CREATE SOURCE STREAM `tagged_topic`");
    assertThat(change(script + window.apply("page", "tagged"), stored).added().recomputed())
        .containsExactly("tagged");
    assertThat(change(script + declared + window.apply("id", "again"), stored).added().recomputed())
        .isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          TABLE n AS SELECT k, COUNT(*) AS n FROM joined GROUP BY k                            | []
          TABLE n AS SELECT v, COUNT(*) AS n FROM copy GROUP BY v                              | []
          TABLE n AS SELECT k, COUNT(*) AS n FROM merged WINDOW SESSION (1 DAY) GROUP BY k     | [merged, merged_from_expired]
          TABLE n AS SELECT * FROM hourly                                                      | [hourly]
          STREAM n AS SELECT s.k, copy.v FROM s JOIN copy ON s.k = copy.k                      | [copy]
          TABLE n AS SELECT k, COUNT(*) AS n FROM joined WINDOW SESSION (1 DAY) GROUP BY k     | would take the table's rows of today
          STREAM n AS SELECT s.k, sums.v FROM s JOIN sums ON s.k = sums.k                      | expired would not give the same records
          """)
  void addedStatementComputesAResultAgainOnlyIfItMustAndCan(String statement, String outcome) {
    StoredPlan stored = submit(EARLIER, StoredPlan.NONE);
    String script = EARLIER + "CREATE " + statement;

    if (outcome.startsWith("[")) {
      assertThat(change(script, stored).added().recomputed()).hasToString(outcome);
      assertThat(PlanDescription.of("n", change(script, stored).addedPlan())).isNotEmpty();
    } else {
      String refusal = catchThrowable(() -> change(script, stored)).getMessage();
      assertThat(refusal).contains(outcome);
      String cured =
          EARLIER
              + refusal.substring(refusal.indexOf("CREATE SOURCE"))
              + "CREATE "
              + statement.replaceAll("joined|sums", "$0_topic");
      assertThat(change(cured, stored).added().recomputed()).isEmpty();
    }
  }

  @Test
  void topicWithRecordsOfAFormerQueryIsNotRead() {
    StoredPlan stored = submit(EARLIER, StoredPlan.NONE);
    String renamed = EARLIER.replace("copy AS SELECT k, v", "copy AS SELECT k, v AS w");
    String reader = "CREATE STREAM later AS SELECT k, v FROM plain;";

    assertThat(
            change(renamed + "CREATE TABLE n AS SELECT SUM(w) FROM copy", stored)
                .added()
                .recomputed())
        .containsExactly("copy");
    assertThatThrownBy(
            () ->
                change(
                    (EARLIER + reader)
                        .replace("plain AS SELECT k, v", "plain AS SELECT k, v AS w")
                        .replace("v FROM plain", "w FROM plain"),
                    submit(EARLIER + reader, stored)))
        .hasMessageContaining("whose unread records have the former columns");
    assertThatThrownBy(
            () ->
                change(
                    (EARLIER + reader)
                        .replace("plain AS", "other WITH (KAFKA_TOPIC='plain') AS")
                        .replace("FROM plain", "FROM other"),
                    submit(EARLIER + reader, stored)))
        .hasMessageContaining("later has read its topic");
  }

  @Test
  void connectorCannotHaveTheNameOfAnothersApplication() {
    assertThat(ApplicationNames.of("j.part2").id())
        .isNotEqualTo(ApplicationNames.of("j").numbered(2).id());
  }

  static StoredPlan fixture(int version) throws IOException {
    return StoredPlan.read(
        Files.readAllBytes(Path.of("src/test/resources/plan-format-" + version + ".json")));
  }

  static ScriptChange change(String script, StoredPlan stored) {
    SqlOptions options =
        SqlOptions.of(Map.of("name", "shop", "sql", script, "bootstrap.servers", "127.0.0.1:1"));
    return new ScriptChange(
        options,
        options.plan(),
        stored,
        scan ->
            !scan.relation().name().equals("expired")
                && scan.relation().topic().startFrom() != TopicProperties.LATEST);
  }

  /** Returns the plan that a task would store, with topics of three partitions. */
  static StoredPlan submit(String script, StoredPlan stored) {
    ScriptChange change = change(script, stored);
    List<StoredApplication> applications = new ArrayList<>(change.kept().keySet());
    PhysicalPlan added = change.addedPlan();
    if (added != null) {
      ApplicationNames names = ApplicationNames.of("shop").numbered(stored.lastApplication() + 1);
      applications.add(
          new StoredApplication(
              names.number(),
              StoredApplication.StoredStatement.allOf(added),
              change.added().recomputed(),
              Set.of(),
              added.history(),
              ApplicationSetup.shufflesOf(added, topic -> 3),
              Map.of(),
              Map.of(),
              names.internalTopics(added).stream()
                  .collect(Collectors.toMap(topic -> topic, topic -> "id")),
              Map.of()));
    }
    return stored.with(stored.revision() + (change.isRevision() ? 1 : 0), applications, Set.of());
  }
}
