package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.process.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The lookup over time: its cache, its sharing, and outages. */
class LookupCacheTest {
  private static final String[] CACHED = {
    "lookup.cache=partial", "lookup.partial-cache.max-rows=100"
  };

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createCustomers() {
    db.execute(
        "CREATE TABLE customers (id int PRIMARY KEY, tier text); INSERT INTO customers VALUES (1,"
            + " 'bronze')");
  }

  @Test
  void withNoCacheEachLookupIsFreshAndLeavesNoTransaction() {
    JdbcLookup<SinkRecord> lookup =
        lookup("connection.options=-c default_transaction_isolation=repeatable\\ read");
    assertThat(tier(lookup, 1)).isEqualTo("bronze");
    db.execute("UPDATE customers SET tier = 'gold'");
    assertThat(tier(lookup, 1)).isEqualTo("gold");
    assertThat(db.rows("SELECT FROM pg_stat_activity WHERE state LIKE 'idle in%'")).isEmpty();
  }

  @Test
  void tasksShareACacheUntilTheLastOfThemCloses() {
    JdbcLookup<SinkRecord> first = lookup(CACHED);
    JdbcLookup<SinkRecord> second = lookup(CACHED);
    assertThat(tier(first, 1)).isEqualTo("bronze");
    db.execute("UPDATE customers SET tier = 'gold'");
    assertThat(tier(second, "1")).isEqualTo("bronze");
    first.close();
    assertThat(tier(second, 1L)).isEqualTo("bronze");
    second.close();
    Await.until(
        "the pool to close",
        () ->
            db.rows("SELECT FROM pg_stat_activity WHERE application_name = 'tenon-connect'")
                .isEmpty());
    assertThat(tier(lookup(CACHED), 1)).isEqualTo("gold");
  }

  @Test
  void expiredRowIsServedWhileTheDatabaseIsStopped() {
    JdbcLookup<SinkRecord> lookup =
        lookup(
            CACHED[0],
            "lookup.partial-cache.expire-after-write=1 ms",
            "lookup.partial-cache.max-stale=1 h");
    tier(lookup, 1);
    db.execute("INSERT INTO customers VALUES (2, 'gold')");
    TestDatabase.SERVER.stop();

    assertThat(tier(lookup, 1)).isEqualTo("bronze");
    long failures = Lookups.metric("customers", "numLoadFailures");
    CompletableFuture<Object> unknown = CompletableFuture.supplyAsync(() -> tier(lookup, 2));
    Await.until("a failed query", () -> Lookups.metric("customers", "numLoadFailures") > failures);
    assertThat(unknown).isNotDone();
    TestDatabase.SERVER.start();

    assertThat(unknown.join()).isEqualTo("gold");
    assertThat(Lookups.metric("customers", "staleHitCount")).isEqualTo(1);
    assertThat(failures).isPositive();
  }

  @Test
  void lastingOutageFailsTheTaskAndIsNotRemembered() throws SQLException {
    JdbcLookup<SinkRecord> lookup =
        lookup(CACHED[0], CACHED[1], "query.timeout.ms=200", "retry.timeout.ms=300");
    assertThat(tier(lookup, 2)).isNull();
    try (Connection other = db.client().connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN; LOCK customers");
      assertThatThrownBy(() -> tier(lookup, 1))
          .isInstanceOf(Error.class)
          .hasMessageContaining("retry.timeout.ms");
    }
    assertThat(tier(lookup, 1)).isEqualTo("bronze");
  }

  private JdbcLookup<SinkRecord> lookup(String... settings) {
    return db.lookup(
        Stream.concat(Stream.of("table=customers", "on=id=id"), Stream.of(settings))
            .toArray(String[]::new));
  }

  private static Object tier(JdbcLookup<SinkRecord> lookup, Object id) {
    return ((Map<?, ?>) lookup.apply(Data.record("t", 0, 0, null, Map.of("id", id))).value())
        .get("tier");
  }
}
