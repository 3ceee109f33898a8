package io.tenon.connect.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.CapturedLog;
import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.process.Await;
import io.tenon.connect.localstack.process.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.connect.sink.SinkRecord;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Late rows and outages, as a transform and as a stage. */
@ParameterizedClass
@ValueSource(booleans = {false, true})
class LookupWaitingTest {
  @RegisterExtension final TestDatabase db = new TestDatabase();

  @Parameter private boolean inStage;

  @BeforeEach
  void createInvoices() {
    db.execute("CREATE TABLE invoices AS SELECT 5 id, 'five' v");
  }

  @ParameterizedTest
  @ValueSource(strings = {"lookup.cache=none", Lookups.PARTIAL, Lookups.FULL})
  void rowThatComesJustAfterItsRecordIsFoundPastARememberedMiss(String cache) {
    Function<List<SinkRecord>, List<String>> lookup =
        open(cache, "lookup.miss.retry.timeout.ms=20000");
    assertThat(lookup.apply(stamped(1000L, 7))).containsExactly("{'id':7,'v':null}");
    Await.onceCallerWaits(() -> db.execute("INSERT INTO invoices VALUES (7, 'seven')"));

    assertThat(lookup.apply(stamped(System.currentTimeMillis(), 7, 5)))
        .containsExactly("{'id':7,'v':'seven'}", "{'id':5,'v':'five'}");
  }

  @Test
  void rowsThatNeverComeAreWaitedForOnceAndABacklogNotAtAll() {
    Function<List<SinkRecord>, List<String>> lookup =
        open(Lookups.PARTIAL, "lookup.miss.retry.timeout.ms=500");
    int[] absent = IntStream.range(100, 120).toArray();
    lookup.apply(stamped(1000L, absent));
    long loads = Lookups.metric("invoices", "loadCount");
    lookup.apply(stamped(1000L, absent));
    assertThat(Lookups.metric("invoices", "loadCount")).isEqualTo(loads);

    long start = System.currentTimeMillis();
    assertThat(lookup.apply(stamped(start, absent)))
        .hasSize(20)
        .allMatch(outcome -> outcome.endsWith("null}"));

    assertThat(System.currentTimeMillis() - start).isBetween(500L, 5000L);
  }

  @Test
  void databaseThatIsAwayAtTheStartAndRestartsLaterCostsNoRecord() {
    Function<List<SinkRecord>, List<String>> lookup = open();
    List<SinkRecord> half =
        Lookups.records(IntStream.range(0, 50).mapToObj(n -> "{'id':5,'n':" + n + "}").toArray());
    List<String> joined =
        IntStream.range(0, 50).mapToObj(n -> "{'id':5,'n':" + n + ",'v':'five'}").toList();

    for (int round = 0; round < 2; round++) {
      TestDatabase.SERVER.stop();
      CompletableFuture<List<String>> outcomes;
      try (CapturedLog log = new CapturedLog()) {
        outcomes = CompletableFuture.supplyAsync(() -> lookup.apply(half));
        log.await("Try 1 failed");
      }
      assertThat(outcomes).isNotDone();
      TestDatabase.SERVER.start();

      assertThat(outcomes.join())
          .extracting(json -> Data.of(json).value())
          .isEqualTo(joined.stream().map(json -> Data.of(json).value()).toList());
    }
  }

  @Test
  void silentConnectionMeetsADeadline() {
    try (FaultProxy proxy = new FaultProxy(TestDatabase.SERVER.port())) {
      String url = db.client().url(proxy.port());
      Function<List<SinkRecord>, List<String>> lookup =
          open("connection.url=" + url, "query.timeout.ms=200");
      lookup.apply(stamped(null, 5));

      proxy.silence();

      assertThat(CompletableFuture.supplyAsync(() -> lookup.apply(stamped(null, 5, 6))))
          .succeedsWithin(Duration.ofSeconds(30))
          .isEqualTo(List.of("{'id':5,'v':'five'}", "{'id':6,'v':null}"));
      db.closePlugins();
    }
  }

  private Function<List<SinkRecord>, List<String>> open(String... settings) {
    return Lookups.open(
        db,
        inStage,
        Stream.concat(Stream.of("table=invoices", "on=id=id"), Stream.of(settings))
            .toArray(String[]::new));
  }

  private static List<SinkRecord> stamped(Long timestamp, int... ids) {
    return IntStream.of(ids)
        .mapToObj(
            id ->
                new SinkRecord(
                    "t",
                    0,
                    null,
                    id,
                    null,
                    Map.of("id", id),
                    id,
                    timestamp,
                    TimestampType.CREATE_TIME))
        .toList();
  }
}
