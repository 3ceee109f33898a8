package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.process.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class FullCacheTest {
  private static final String OFTEN = "lookup.full-cache.periodic-reload.interval=20 ms";

  @RegisterExtension final TestDatabase db = new TestDatabase();

  @BeforeEach
  void createRates() {
    db.execute("CREATE TABLE rates AS SELECT id, 0 AS v FROM generate_series(1, 5000) id");
  }

  @Test
  void tasksShareOneLoadAndThenNeedNoTable() {
    assertThat(rate(open(), 1)).isEqualTo("{'id':1,'v':0}");
    db.execute("DROP TABLE rates");

    assertThat(open().apply(Lookups.records("{'id':5000}", "{'id':0}")))
        .containsExactly("{'id':5000,'v':0}", "{'id':0,'v':null}");
    assertThat(
            Stream.of("loadCount", "hitCount", "missCount", "numCachedRecords")
                .map(name -> Lookups.metric("rates", name)))
        .containsExactly(1L, 3L, 0L, 5000L);
    assertThat(Lookups.metric("rates", "numCachedBytes")).isBetween(400_000L, 1_000_000L);
    assertThat(db.rows("SELECT FROM pg_stat_activity WHERE state LIKE 'idle in%'")).isEmpty();
  }

  @Test
  void reloadIsSwappedInWhole() {
    Function<List<SinkRecord>, List<String>> lookup = open(OFTEN);
    List<SinkRecord> ends = Lookups.records("{'id':1}", "{'id':5000}");

    for (int version = 1; version <= 5; version++) {
      String wanted = "'v':" + version + "}";
      db.execute("UPDATE rates SET v = " + version);
      Await.until(
          "the reload",
          () -> {
            List<String> rates =
                lookup.apply(ends).stream().map(outcome -> outcome.split(",")[1]).toList();
            assertThat(rates).containsOnly(rates.get(0)).doesNotContain("'v':null}");
            return rates.contains(wanted);
          });
    }
  }

  @Test
  void failedReloadKeepsTheOlderTableAndIsCounted() {
    Function<List<SinkRecord>, List<String>> lookup = open(OFTEN);
    rate(lookup, 1);

    db.execute("ALTER TABLE rates RENAME TO away");
    Await.until("a failed reload", () -> Lookups.metric("rates", "numLoadFailures") > 0);

    assertThat(rate(lookup, 1)).isEqualTo("{'id':1,'v':0}");
    db.execute("UPDATE away SET v = 1; ALTER TABLE away RENAME TO rates");
    Await.until("the next reload", () -> rate(lookup, 1).endsWith("1}"));
  }

  @Test
  void tableIsReloadedAtItsTimeOfDayInTheDatabasesZone() {
    LocalTime soon = LocalTime.now(ZoneId.of("Asia/Karachi")).plusSeconds(2);
    Function<List<SinkRecord>, List<String>> lookup =
        open(
            "db.timezone=Asia/Karachi",
            "lookup.full-cache.reload-strategy=timed",
            "lookup.full-cache.timed-reload.iso-time=" + soon);
    rate(lookup, 1);

    Await.until("the reload", () -> Lookups.metric("rates", "loadCount") > 1);

    assertThat(Lookups.metric("rates", "loadCount")).isEqualTo(2);
  }

  @Test
  void tablePastTheLimitIsRefused() {
    assertThatThrownBy(() -> rate(open("lookup.full-cache.max-bytes=100000"), 1))
        .isInstanceOf(Error.class)
        .hasMessageContainingAll("public.rates is too large", "lookup.full-cache.max-bytes");
  }

  @Test
  void lastUserEndsAReloadThatIsWaiting() throws SQLException {
    rate(open(OFTEN), 1);
    try (Connection other = db.client().connect();
        Statement statement = other.createStatement()) {
      statement.execute("BEGIN; LOCK rates");
      Await.until(
          "the reload to wait", () -> !db.rows("SELECT FROM pg_locks WHERE NOT granted").isEmpty());

      db.closePlugins();

      Lookups.assertNoThreadIsLeft();
      assertThatThrownBy(() -> Lookups.metric("rates", "loadCount"))
          .hasMessageContaining("InstanceNotFound");
    }
  }

  private Function<List<SinkRecord>, List<String>> open(String... settings) {
    return Lookups.open(
        db,
        true,
        Stream.concat(Stream.of("table=rates", "on=id=id", Lookups.FULL), Stream.of(settings))
            .toArray(String[]::new));
  }

  private static String rate(Function<List<SinkRecord>, List<String>> lookup, int id) {
    return lookup.apply(Lookups.records("{'id':" + id + "}")).get(0);
  }
}
