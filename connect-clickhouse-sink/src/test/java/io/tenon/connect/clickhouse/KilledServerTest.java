package io.tenon.connect.clickhouse;

import static io.tenon.connect.clickhouse.TestServer.EXACTLY_ONCE;
import static io.tenon.connect.clickhouse.TestServer.SERVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.clickhouse.Gateway.Kind;
import io.tenon.connect.localstack.CapturedLog;
import io.tenon.connect.localstack.SinkRun;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * A server that is killed as it commits an insert can keep the token and not the part. No test can
 * hit that instant, so these delete the rows and leave the token.
 */
class KilledServerTest {
  private static final String KEEPS_TOKENS =
      " SETTINGS non_replicated_deduplication_window = 100, remove_empty_parts = 0";

  @RegisterExtension final TestServer db = new TestServer();

  private Gateway.Fault unanswered;

  @Test
  void onlyThePartThatWasLostIsStoredAgain() {
    db.execute(
        "CREATE TABLE t (id Int32, note Nullable(String), `n.a` Array(Int8), price Float64, doc"
            + " JSON, tag UUID DEFAULT generateUUIDv4(), twice Int64 DEFAULT 2 * id) ENGINE ="
            + " MergeTree PARTITION BY id % 2 ORDER BY (id, note)"
            + KEEPS_TOKENS
            + ", allow_nullable_key = 1");
    String rest = ",'n.a':[1],'price':-0.0,'doc':{'b':1,'a':[null]}}";
    SinkRun sink =
        sendUnanswered(
            List.of(
                "{'id':1,'note':null,'twice':7" + rest,
                "{'id':2,'note':null,'tag':'00000000-0000-0000-0000-000000000002'" + rest,
                "{'id':3,'note':'x'" + rest,
                "{'id':3,'note':'x'" + rest,
                "{'id':4,'note':'y'" + rest),
            EXACTLY_ONCE);

    String log = flushAfterAKillThatLoses("id % 2 = 1", sink);

    assertThat(db.rows("SELECT id, note, twice FROM t ORDER BY id"))
        .containsExactly("1|null|7", "2|null|4", "3|x|6", "3|x|6", "4|y|8");
    assertThat(log).contains("Restored rows of the insert of t-0@0 to 4 into db");
  }

  @Test
  void atLeastOnceTakesANewToken() {
    db.execute("CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id" + KEEPS_TOKENS);

    flushAfterAKillThatLoses("1", sendUnanswered(List.of("{'id':1}")));

    assertThat(db.all()).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      value = {
        "n Int32) ENGINE = SummingMergeTree ORDER BY id",
        "n Int32 TTL toDate(id)) ENGINE = MergeTree ORDER BY id"
      })
  void tableThatAltersItsRowsGetsNoRepeat(String definition) {
    db.execute("CREATE TABLE t (id Int32, " + definition + KEEPS_TOKENS);
    SinkRun sink = sendUnanswered(List.of("{'id':1,'n':1}", "{'id':1,'n':2}"), EXACTLY_ONCE);
    db.execute("OPTIMIZE TABLE t FINAL");
    List<String> stored = db.all();

    assertThat(flushAfterAKillThatLoses("0", sink)).contains("cannot be compared");
    assertThat(db.all()).isEqualTo(stored);
  }

  @Test
  void viewGetsNoRepeatOfARowThatHasExpired() {
    db.execute(
        "CREATE TABLE t (id Int32) ENGINE = MergeTree ORDER BY id TTL toDate(id)" + KEEPS_TOKENS,
        "CREATE MATERIALIZED VIEW v ENGINE = MergeTree ORDER BY id"
            + KEEPS_TOKENS
            + " AS SELECT id FROM t");
    SinkRun sink = sendUnanswered(List.of("{'id':1}"), EXACTLY_ONCE);

    assertThat(flushAfterAKillThatLoses("1", sink)).contains("cannot be compared");
    assertThat(db.rows("SELECT id FROM v")).containsExactly("1");
  }

  @Test
  void rowsThatAreHiddenFromTheUserGetNoRepeat() {
    db.appendTable("id Int32");
    String filter =
        "clickhouseSettings=additional_table_filters={'" + db.database() + ".t':'id>1'}";
    SinkRun sink = sendUnanswered(List.of("{'id':1}", "{'id':2}"), EXACTLY_ONCE, filter);

    assertThat(flushAfterAKillThatLoses("0", sink))
        .contains("Cannot check", "some rows are hidden");
    assertThat(db.all()).containsExactly("1", "2");
  }

  @Test
  void insertThatWasFirstSentAfterTheRestartNeedsNoSearch() {
    db.appendTable("id Int32");
    Gateway gateway = db.gateway();
    unanswered = gateway.on(Gateway.CLAIM, Kind.LOSE_REPLY);
    SinkRun sink =
        db.sink(EXACTLY_ONCE, gateway.option(), "linger.ms=0").add(null, "{'id':1}").put();
    unanswered.await();

    flushAfterAKillThatLoses("0", sink);

    assertThat(gateway.requests(Gateway.ROWS)).hasSize(1);
    assertThat(db.all()).containsExactly("1");
  }

  @Test
  void successorWhoseRowsDifferAddsNoRepeat() {
    db.appendTable("id Int32");
    sendUnanswered(List.of("{'id':1}"), EXACTLY_ONCE, "name=c").close();

    String log = flushAfterAKillThatLoses("0", db.sink(EXACTLY_ONCE, "name=c"), "{'id':2}");

    assertThat(log).contains("Cannot check that the server kept the insert of t-0@0 to 0");
    assertThat(db.all()).containsExactly("1");
  }

  @ParameterizedTest
  @CsvSource({
    "'max_rows_to_read=1000,read_overflow_mode=break', TOO_MANY_ROWS",
    "max_memory_usage=20000000, MEMORY_LIMIT_EXCEEDED"
  })
  void searchThatPassesALimitIsGivenUp(String limit, String error) {
    db.appendTable("id Int32, note String");
    SinkRun sink =
        sendUnanswered(List.of("{'id':1,'note':''}"), EXACTLY_ONCE, "clickhouseSettings=" + limit);
    db.execute("INSERT INTO t SELECT number + 2, repeat('x', 20000) FROM numbers(2000)");

    assertThat(flushAfterAKillThatLoses("0", sink)).contains("Cannot check", error);
    assertThat(db.rows("SELECT count() FROM t WHERE id = 1")).containsExactly("1");
  }

  /** Returns once the server has stored the rows. */
  private SinkRun sendUnanswered(List<String> records, String... settings) {
    Gateway gateway = db.gateway();
    unanswered = gateway.on(Gateway.ROWS, Kind.LOSE_REPLY);
    SinkRun sink =
        db.sink(
            Stream.concat(Stream.of(gateway.option(), "linger.ms=0"), Stream.of(settings))
                .toArray(String[]::new));
    records.forEach(record -> sink.add(null, record));
    sink.put();
    unanswered.await();
    return sink;
  }

  /** Returns what the sink logs. */
  private String flushAfterAKillThatLoses(String rows, SinkRun sink, String... records) {
    db.execute("ALTER TABLE t DELETE WHERE " + rows + " SETTINGS mutations_sync = 1");
    SERVER.kill();
    SERVER.start();
    try (CapturedLog log = new CapturedLog()) {
      unanswered.release();
      Stream.of(records).forEach(record -> sink.add(null, record));
      sink.flush();
      return log.text();
    }
  }
}
