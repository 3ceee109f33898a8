package io.tenon.connect.clickhouse;

import static io.tenon.connect.localstack.fixture.PostgresEvents.UNCHANGED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.tenon.connect.localstack.fixture.LargeValueHistory;
import io.tenon.connect.localstack.fixture.PostgresEvents;
import io.tenon.connect.localstack.fixture.PostgresEvents.CapturedRecord;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Large values that Debezium leaves out as unchanged, also when a row's key changes. */
class UnchangedValuesTest {
  private static final String COLUMNS = "id Int32, n Int32, body String";

  @RegisterExtension final TestServer db = new TestServer();
  private final PostgresEvents events = new PostgresEvents();

  @ParameterizedTest
  @ValueSource(strings = {"delete.enabled=true", "version.field=source"})
  void randomHistoryEndsAsItsSource(String setting) {
    db.upsertTable(COLUMNS, "ORDER BY id");
    LargeValueHistory history = new LargeValueHistory(setting.length(), 120);

    history.deliver(() -> db.intolerantSink("name=c", "linger.ms=0", setting));

    assertThat(db.live()).isNotEmpty().isEqualTo(history.rows());
  }

  @Test
  void valuesOfEveryTypeComeBackAsTheyWere() {
    db.upsertTable(
        "id Int32, at DateTime64(3), code String, text Nullable(String), low"
            + " LowCardinality(Nullable(String)), list Array(Nullable(Int32)), map Map(String,"
            + " String), json JSON",
        "ORDER BY (id, at, code)");
    String key = "{'id':%d,'at':'2024-01-02T03:04:05.678Z','code':'é?'}";
    String unchanged =
        "{'text':%1$s,'low':%1$s,'list':[%1$s],'map':{%1$s:%1$s},'json':%1$s}".formatted(UNCHANGED);
    String values = "SELECT text, low, list, map, json FROM t FINAL";
    SinkRun sink = db.intolerantSink();
    events
        .create(
            key.formatted(1),
            "{'text':'ü','low':'','list':[1,null],'map':{'a':'b'},'json':{'a':{'b':[1]}}}")
        .addTo(sink)
        .flush();
    List<String> before = db.rows(values);

    events.update(key.formatted(1), null, unchanged).addTo(sink).flush();
    for (CapturedRecord half : events.changeKey(key.formatted(1), key.formatted(2), unchanged)) {
      half.addTo(sink).flush();
      db.execute("OPTIMIZE TABLE t FINAL");
    }

    assertThat(db.rows(values + " WHERE id = 2")).isEqualTo(before).hasSize(1);
    assertThat(db.rows("SELECT id FROM t FINAL")).containsExactly("2");
  }

  @Test
  void backlogIsCompletedInAFewInserts() {
    db.upsertTable(COLUMNS, "ORDER BY id");
    db.execute(
        "SYSTEM STOP MERGES t",
        "INSERT INTO t SELECT number, 0, toString(number), 0, 0 FROM numbers(3000)");
    SinkRun sink = db.intolerantSink();

    IntStream.range(0, 3000)
        .forEach(id -> events.update(key(id), null, row(id, 1, UNCHANGED)).addTo(sink));
    sink.flush();

    assertThat(db.rows("SELECT count() FROM t FINAL WHERE n = 1 AND body = toString(id)"))
        .containsExactly("3000");
    assertThat(db.rows("SELECT DISTINCT _part FROM t")).hasSizeLessThan(7);
  }

  @Test
  void insertInDoubtIsRepeatedWithoutTakingALaterValue() {
    db.upsertTable(COLUMNS, "ORDER BY id");
    db.execute("INSERT INTO t VALUES (1, 0, 'old', 0, 0)");
    List<CapturedRecord> records =
        new ArrayList<>(events.changeKey(key(1), key(2), row(2, 1, UNCHANGED)));
    records.add(events.create(key(1), row(1, 2, "'new'")));
    UnaryOperator<SinkRun> all =
        sink -> {
          records.forEach(record -> record.addTo(sink));
          return sink;
        };

    db.crash(Gateway.Kind.LOSE_REPLY, all);
    db.execute("OPTIMIZE TABLE t FINAL");
    all.apply(db.task()).flush();

    assertThat(db.live()).containsExactly("1|2|new", "2|1|old");
  }

  @Test
  void updateOfARowThatWasNeverCopiedIsABadRecord() {
    db.upsertTable(COLUMNS, "ORDER BY id");
    SinkRun sink = db.sink();

    events.update(key(1), null, row(1, 1, UNCHANGED)).addTo(sink);
    events.create(key(2), row(2, 2, "'b'")).addTo(sink).flush();

    assertThat(db.live()).containsExactly("2|2|b");
    assertThat(sink.deadLetters())
        .singleElement()
        .asString()
        .contains("t-0@0", "\"body\"", "REPLICA IDENTITY FULL");
  }

  @Test
  void deleteThatFormatOneRecordedCompletesItsCreate() throws IOException {
    db.upsertTable(COLUMNS, "ORDER BY id");
    try (InputStream fixture = getClass().getResourceAsStream("key-changes-format-1.sql")) {
      db.execute(new String(fixture.readAllBytes(), UTF_8).split(";\n"));
    }

    CapturedRecord create = events.changeKey(key(1), key(2), row(2, 1, UNCHANGED)).get(2);
    create.addTo(db.intolerantSink("name=c").partition(1)).flush();

    assertThat(db.live()).containsExactly("2|1|saved");
  }

  private static String key(int id) {
    return "{'id':" + id + "}";
  }

  private static String row(int id, int n, String body) {
    return "{'id':%d,'n':%d,'body':%s}".formatted(id, n, body);
  }
}
