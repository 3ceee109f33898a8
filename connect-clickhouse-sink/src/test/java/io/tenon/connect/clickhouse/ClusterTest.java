package io.tenon.connect.clickhouse;

import static io.tenon.connect.clickhouse.TestServer.WINDOW;
import static io.tenon.connect.clickhouse.TestServer.ids;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.clickhouse.Gateway.Kind;
import io.tenon.connect.localstack.database.ClickHouse;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Two real servers, as the shards of a Distributed table or behind a balancer. They keep query
 * logs.
 */
class ClusterTest {
  private static final List<ClickHouse> SERVERS = TestServer.STACK.startClickHouseCluster();
  private static final int[] IDS = IntStream.range(-200, 200).toArray();

  @RegisterExtension final TestServer db = new TestServer(SERVERS);

  @AfterAll
  static void stopServers() {
    SERVERS.forEach(ClickHouse::stop);
  }

  @ParameterizedTest
  @CsvSource({
    "rand(), exactly_once",
    "id, exactly_once",
    "rand(), at_least_once",
    "id, at_least_once"
  })
  void shardWithTooManyPartsLosesAndRepeatsNothing(String key, String guarantee) {
    distributed("pair", "id Int32", key);
    onShard(
        2,
        "SYSTEM STOP MERGES part",
        "INSERT INTO part VALUES (-1)",
        "ALTER TABLE part MODIFY SETTING parts_to_throw_insert = 1");
    SinkRun sink = db.task("delivery.guarantee=" + guarantee, "linger.ms=0");
    int sent = 0;
    // Under rand(), an insert goes to one shard, so it may take several to meet the full one.
    while (sink.metric("retries") < 2) {
      ids(sink, IntStream.range(sent, sent + 400).toArray());
      sent += 400;
      long end = sent;
      Await.until(
          "two retries",
          () -> sink.put().metric("retries") >= 2 || sink.metric("rows-written") == end);
    }
    onShard(2, "ALTER TABLE part MODIFY SETTING parts_to_throw_insert = 1000");

    assertThat(sink.flush().deadLetters()).isEmpty();
    assertThat(counts()).isEqualTo((sent + 1) + "|" + (sent + 1));
  }

  /**
   * Only the second shard has the constraint, and the server itself says where each row belongs.
   */
  @Tag("campaign")
  @ParameterizedTest
  @CsvSource({"pair, id", "weighted, id", "weighted, toInt8(id)", "weighted, cityHash64(id)"})
  void rowThatItsShardRefusesGoesAlone(String cluster, String key) {
    distributed(cluster, "id Int32", key);
    db.execute(
        "INSERT INTO t SELECT number - 3 FROM numbers(6) SETTINGS distributed_foreground_insert ="
            + " 1");
    List<String> refused = db.rows("SELECT id FROM t WHERE _shard_num = 2");
    db.executeOnAll("TRUNCATE TABLE part");
    onShard(2, "ALTER TABLE part ADD CONSTRAINT c CHECK id NOT BETWEEN -3 AND 2");

    SinkRun sink = ids(db.task(), IntStream.range(-8, 8).toArray()).flush();

    assertThat(refused).hasSizeBetween(1, 5);
    assertThat(sink.deadLetters()).hasSameSizeAs(refused);
    assertThat(db.all())
        .hasSize(16 - refused.size())
        .doesNotHaveDuplicates()
        .doesNotContainAnyElementsOf(refused);
  }

  @Test
  void rowThatAShardRefusesIsNotRepeatedOnTheOther() {
    distributed("pair", "id Int32", "id");
    onShard(2, "ALTER TABLE part ADD CONSTRAINT c CHECK id NOT IN (-2, -1)");

    assertThat(ids(db.task(), IDS).flush().deadLetters()).hasSize(1);
    assertThat(counts()).isEqualTo("399|399");
  }

  @Tag("campaign")
  @ParameterizedTest
  @CsvSource({"id, exactly_once", "rand(), exactly_once", "id, at_least_once"})
  void constraintAndExpressionOfTheShardsCostOnlyTheirRows(String key, String guarantee) {
    distributed("pair", "id Int32", key);
    db.executeOnAll(
        "ALTER TABLE part ADD COLUMN share Int32 MATERIALIZED intDiv(1, id - 50), ADD CONSTRAINT c"
            + " CHECK id != 13");

    SinkRun sink = ids(db.task("delivery.guarantee=" + guarantee), IDS).flush();

    assertThat(sink.deadLetters()).hasSize(2);
    assertThat(counts()).isEqualTo("398|398");
  }

  @ParameterizedTest
  @CsvSource({"rand(), LOSE_REPLY", "id, HOLD"})
  void taskThatDiesOrStallsRepeatsNothingOnAnyShard(String key, Kind fault) {
    distributed("pair", "id Int32", key);
    Gateway.Fault late = db.crash(fault, sink -> ids(sink, IDS));

    ids(db.task(), IDS).flush();
    late.release();

    assertThat(counts()).isEqualTo("400|400");
  }

  @Test
  void shardThatIsKilledAsItCommitsGetsItsRowsAgain() {
    distributed("pair", "id Int32", "id");
    db.crash(Kind.LOSE_REPLY, sink -> ids(sink, IDS));
    // The query log would show a finished insert, which a real kill during the commit would not
    // leave.
    db.execute("SYSTEM FLUSH LOGS", "TRUNCATE TABLE system.query_log");
    KilledServerTest.killAndLose(SERVERS.get(1), db, "table = 'part'");
    assertThat(counts()).isEqualTo("200|200");

    ids(db.task(), IDS).flush();

    assertThat(counts()).isEqualTo("400|400");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MergeTree ORDER BY id | id                | linger.ms=0        | MODIFY SETTING non_replicated_deduplication_window
          Log                   | id                | linger.ms=0        | needs MergeTrees
          MergeTree ORDER BY id | intHash32(rand()) | linger.ms=0        | another shard on a retry
          MergeTree ORDER BY id | id                | username=writer    | GRANT REMOTE
          MergeTree ORDER BY id | rand()            | insert.mode=upsert | upserts need
          """)
  void layoutThatCouldLoseOrRepeatRowsIsRefused(
      String engine, String key, String option, String advice) {
    db.executeOnAll("CREATE TABLE part (id Int32) ENGINE = " + engine);
    db.execute(
        "CREATE TABLE t AS part ENGINE = Distributed(pair, currentDatabase(), part, " + key + ")");

    assertThat(db.problems(option)).anyMatch(problem -> problem.contains(advice));
    assertThatThrownBy(db.task(option).add("{'id':1}", "{'id':1}")::flush).isNotNull();
    assertThat(db.all()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"linger.ms=0", "insert.mode=upsert"})
  void balancerOverTablesThatAreNotReplicatedIsRefused(String mode) {
    db.executeOnAll(
        "CREATE TABLE t (id Int32, v UInt64, gone UInt8) ENGINE = ReplacingMergeTree(v, gone) ORDER"
            + " BY id");
    Gateway balancer = db.balancer();

    assertThat(db.problems(balancer.option(), mode))
        .anyMatch(
            problem -> problem.startsWith("hostname") && problem.contains("more than one server"));
  }

  @Test
  void taskDoesNotGoOnWithAnotherServersStateTable() {
    distributed("pair", "id Int32", "id");
    assertThat(db.problems(db.balancer().option()))
        .anyMatch(problem -> problem.contains("set clusterName"));
    ids(db.task(), 1, 2).flush();

    SinkRun failedOver = ids(db.task("port=" + SERVERS.get(1).port()), 1, 2);

    assertThatThrownBy(failedOver::flush).hasMessageContaining("another server of the cluster");
    assertThat(db.all()).containsExactly("1", "2");
  }

  @Test
  void replicaThatLagsDeadLettersNothing() {
    db.appendTable("id Int32");
    Gateway gateway = db.gateway();
    IntStream.range(0, 100).forEach(i -> gateway.on(Gateway.CLAIM, Kind.LAG));
    SinkRun sink = db.task(gateway.option(), "linger.ms=0", "batch.size=14");

    ids(sink, IntStream.range(0, 41).toArray()).flush();

    assertThat(sink.metric("retries")).isPositive();
    assertThat(sink.deadLetters()).isEmpty();
    assertThat(counts()).isEqualTo("41|41");
  }

  /**
   * No replicated table can run here, so the gateway reports a MergeTree as replicated. That table
   * has no deduplication window, and so stands for a table that has forgotten the token.
   */
  @Test
  void tokenOfAReplicatedTableIsNotTrustedPastItsTime() {
    db.execute(
        "CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id SETTINGS"
            + " replicated_deduplication_window_seconds = 1");
    Gateway gateway =
        db.gateway()
            .rewriting(
                sql ->
                    sql.replace(
                        "toString(uuid), engine,",
                        "toString(uuid), if(name = 't', 'ReplicatedMergeTree', engine),"));
    assertThat(db.problems(gateway.option()))
        .singleElement()
        .asString()
        .contains("set clusterName", "CREATE TABLE");
    Gateway.Fault unanswered = gateway.on(Gateway.ROWS, Kind.LOSE_REPLY);
    SinkRun dying = ids(db.task(gateway.option(), "linger.ms=0"), 1).put();
    unanswered.await();
    dying.close();
    db.execute("SYSTEM FLUSH LOGS", "TRUNCATE TABLE system.query_log");

    assertThatThrownBy(ids(db.task(gateway.option()), 1)::flush)
        .hasMessageContainingAll("token may be forgotten", "SYSTEM SYNC REPLICA");
    gateway.rewriting(
        sql ->
            sql.startsWith("SYSTEM SYNC")
                ? "SELECT 1"
                : sql.replace(
                    "toString(uuid), engine,",
                    "toString(uuid), if(name = 't', 'ReplicatedMergeTree', engine),"));
    ids(db.task(gateway.option()), 1).flush();

    assertThat(db.all()).containsExactly("1");
  }

  @ParameterizedTest
  @EnumSource(names = {"HOLD", "LOSE_REPLY"})
  void queryLogResolvesWhatRowsCannot(Kind fault) {
    db.execute(
        "CREATE TABLE t (id Int32) ENGINE = Null",
        "CREATE TABLE total (k Int32, n Int64) ENGINE = SummingMergeTree PARTITION BY k ORDER BY k",
        "CREATE MATERIALIZED VIEW v TO total AS SELECT id % 2 AS k, id AS n FROM t");
    Gateway.Fault late = db.crash(fault, sink -> ids(ids(sink, 1, 2).partition(1), 4));
    db.execute("INSERT INTO t VALUES (100)");

    ids(db.task(), 1, 2).flush();
    late.release();
    ids(db.task().partition(1), 4).flush();

    assertThat(db.rows("SELECT sum(n) FROM total")).containsExactly("107");
  }

  /**
   * In one case the last view fails before any table has stored rows, and in the other case after.
   */
  @Tag("campaign")
  @ParameterizedTest
  @ValueSource(strings = {"t", "total"})
  void queryLogTellsWhetherAFailedInsertHasCommittedAPart(String source) {
    db.execute(
        "CREATE TABLE t (id Int32) ENGINE = Null",
        "CREATE TABLE total (id Int32, n Int32 DEFAULT 1) ENGINE = SummingMergeTree ORDER BY id",
        "CREATE TABLE last AS total",
        "CREATE MATERIALIZED VIEW v TO last AS SELECT id + throwIf(id = 2) AS id FROM " + source);
    if (source.equals("total")) {
      db.execute("CREATE MATERIALIZED VIEW w TO total AS SELECT id FROM t");
    }
    assertThatThrownBy(ids(db.task(), 1, 2)::flush).hasMessageContaining("cannot write to");
    db.execute("ALTER TABLE v MODIFY QUERY SELECT id FROM " + source, "INSERT INTO t VALUES (9)");

    SinkRun next = ids(db.task(), 1, 2);

    if (source.equals("total")) {
      assertThatThrownBy(next::flush).hasMessageContaining("cannot tell");
    } else {
      next.flush();
    }
    assertThat(db.rows("SELECT sum(n) FROM " + (source.equals("t") ? "last" : "total")))
        .containsExactly("3");
  }

  private void distributed(String cluster, String columns, String key) {
    db.executeOnAll(
        "CREATE TABLE part (" + columns + ") ENGINE = MergeTree ORDER BY id" + WINDOW,
        "CREATE TABLE t AS part ENGINE = Distributed(%s, currentDatabase(), part, %s)"
            .formatted(cluster, key));
  }

  private void onShard(int number, String... statements) {
    List.of(statements).forEach(sql -> SERVERS.get(number - 1).rows(db.database(), sql));
  }

  private String counts() {
    return db.rows("SELECT count(), uniqExact(id) FROM t").get(0);
  }
}
