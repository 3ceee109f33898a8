package io.tenon.connect.clickhouse;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.fixture.KeylessHistory;
import io.tenon.connect.localstack.fixture.PostgresEvents;
import io.tenon.connect.localstack.fixture.PostgresEvents.CapturedRecord;
import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Change events of a source table with no key. */
class RowsWithNoKeyTest {
  private static final String CREATE = "auto.create=true";
  private static final String A = "{'n':1,'name':'a'}";
  private static final String B = "{'n':2,'name':'b'}";

  @RegisterExtension final TestServer db = new TestServer();
  private final PostgresEvents events = new PostgresEvents();

  @ParameterizedTest
  @ValueSource(strings = {"delete.enabled=true", "version.field=source"})
  void randomHistoryEndsAsItsSource(String setting) {
    table("n Nullable(Int32), name Nullable(String)");
    KeylessHistory history = new KeylessHistory(setting.length(), 120);

    history.deliver(() -> db.intolerantSink("name=c", "truncate.enabled=true", setting));

    assertThat(db.rows("SELECT ifNull(toString(n), 'null'), ifNull(name, 'null') FROM t FINAL"))
        .containsExactlyInAnyOrderElementsOf(history.rows());
  }

  @Test
  void deleteInDoubtRemovesOneRow() {
    List<CapturedRecord> creates = Stream.of(A, A, A).map(row -> events.create(null, row)).toList();
    SinkRun first = db.task(CREATE);
    creates.forEach(record -> record.addTo(first));
    first.flush().close();
    CapturedRecord delete = events.delete(null, A);

    db.crash(Gateway.Kind.LOSE_REPLY, task -> delete.addTo(task.seek(3)));
    events.update(null, A, B).addTo(delete.addTo(db.task().seek(3))).flush();

    assertThat(rows()).containsExactlyInAnyOrder("1|a", "2|b");
  }

  @Test
  void rowsThatDifferInOneValueAreToldApart() {
    table(
        "n Int32, f Float32, j JSON, list Array(Nullable(String)), low LowCardinality(String), m"
            + " Decimal(6, 2)");
    String row = "{'n':0,'f':'NaN','j':{'b':1,'a':{'c':2}},'list':['x',null],'low':'y','m':1.5}";
    SinkRun sink = db.intolerantSink();
    Stream.of(row.replace("'NaN'", "0.1"), row.replace(":2", ":3"), row.replace("null", "''"), row)
        .forEach(each -> events.create(null, each).addTo(sink));
    sink.flush();

    events.delete(null, row).addTo(sink).flush();

    assertThat(db.rows("SELECT _version FROM t FINAL")).containsExactlyInAnyOrder("0", "1", "2");
  }

  @Test
  void snapshotThatStartsOverReplacesItsRows() {
    SinkRun sink = db.intolerantSink(CREATE);

    events.snapshot(A, B).forEach(record -> record.addTo(sink));
    events.snapshot(A, A).forEach(record -> record.addTo(sink));
    sink.flush();

    assertThat(rows()).containsExactly("1|a", "1|a");
  }

  @Test
  void updateThatFindsNoRowAddsNoneAndPlainRecordsAreRefused() {
    SinkRun sink = events.create(null, A).addTo(db.sink(CREATE));

    events.update(null, B, A).addTo(sink).flush();

    assertThat(rows()).containsExactly("1|a");
    assertThat(sink.deadLetters())
        .singleElement()
        .asString()
        .contains("t-0@1", "no row that equals");
    assertThatThrownBy(sink.add(null, A)::flush).hasMessageContaining("another table");
  }

  @Test
  void eventThatStoppedTheTaskLandsOnceItsCauseIsFixed() {
    table("n Int32");
    List<CapturedRecord> all = List.of(events.create(null, "{'n':2}"), events.create(null, A));
    SinkRun first = db.intolerantSink("name=c");
    all.forEach(record -> record.addTo(first));
    assertThatThrownBy(first::flush).hasMessageContaining("t-0@1");
    first.close();

    SinkRun second = db.intolerantSink("name=c", "auto.evolve=true");
    all.forEach(record -> record.addTo(second));
    second.flush();

    assertThat(db.rows("SELECT n FROM t FINAL")).containsExactlyInAnyOrder("1", "2");
  }

  private void table(String columns) {
    db.upsertTable(columns + ", _tenon_row_id UInt128", "ORDER BY _tenon_row_id");
  }

  private List<String> rows() {
    return db.rows("SELECT toInt32(n), name FROM t FINAL");
  }
}
