package io.tenon.connect.clickhouse;

import static io.tenon.connect.localstack.fixture.TableEvents.key;
import static io.tenon.connect.localstack.fixture.TableEvents.topic;
import static io.tenon.connect.localstack.fixture.TableEvents.truncate;
import static io.tenon.connect.localstack.fixture.TableEvents.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.fixture.SinkRun;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Truncates in a topic of one partition, and loading a table afresh. */
class TruncateTest {
  @RegisterExtension final TestServer db = new TestServer();

  @ParameterizedTest
  @CsvSource({"'',UInt64", "source,UInt64", "source.ts_ms,UInt64", "source.ts_ms,DateTime64(3)"})
  void onlyTheRowsAfterATruncateStayDespiteRedeliveryAndAZombie(String field, String type) {
    db.execute(
        "CREATE TABLE t (id Int32, name String, _version %s, is_deleted UInt8) ENGINE = ReplacingMergeTree(_version, is_deleted) ORDER BY id"
            .formatted(type));
    String[] options = {"version.field=" + field, "epoch.unit=milliseconds"};
    SinkRun zombie = sink(options);
    SinkRun sink = sink(options);
    for (int delivery = 0; delivery < 2; delivery++) {
      truncated(sink).add(key(2), write("t", "c", 40, 2, "new")).flush();
      assertThat(db.live()).containsExactly("2|new");
    }

    truncated(zombie).flush();
    assertThat(db.live()).containsExactly("2|new");
  }

  @Test
  void viewsSeeADeleteForEachRowOfAPartitionedTable() {
    db.upsertTable("id Int32, name String", "PARTITION BY name ORDER BY id");
    db.execute(
        "CREATE MATERIALIZED VIEW copy ENGINE = ReplacingMergeTree(_version, is_deleted) ORDER BY"
            + " id AS SELECT id, _version, is_deleted FROM t");

    truncated(sink("immutable.columns=name")).add(key(3), write("t", "c", 40, 3, "new")).flush();

    assertThat(db.live()).containsExactly("3|new");
    assertThat(db.rows("SELECT id FROM copy FINAL")).containsExactly("3");
  }

  @Test
  void truncateThatNoDeleteRowCanExpressStopsTheTask() {
    db.upsertTable();
    assertThatThrownBy(truncated(sink("version.field=after.id"))::flush)
        .hasMessageContainingAll("version.field=source", "truncate.enabled=false");

    db.execute("DROP TABLE t");
    db.appendTable("id Int32, name String");
    assertThatThrownBy(sink().add(null, truncate("t", 30))::flush)
        .hasMessageContainingAll("rows are only added", "truncate.enabled=false");
    truncated(sink("insert.mode=insert")).flush();
    assertThat(db.all()).containsExactly("1|old", "2|old");
  }

  @Test
  void removingStaleRowsBringsNoDeletedRowBack() {
    db.upsertTable();
    db.execute("ALTER TABLE t ADD COLUMN tenon_stale boolean DEFAULT true");
    db.execute("INSERT INTO t (id, name, _version) VALUES (9, 'stale', 1000)");
    SinkRun sink = truncated(sink()).add(key(3), write("t", "r", 40, 3, "a"));
    sink.add(key(4), write("t", "r", 40, 4, "b")).flush().add(key(4), null).flush();

    db.execute("DELETE FROM t WHERE tenon_stale", "ALTER TABLE t DROP COLUMN tenon_stale");
    sink.add(key(5), write("t", "c", 50, 5, "c")).flush();

    assertThat(db.live()).containsExactly("3|a", "5|c");
  }

  private SinkRun sink(String... settings) {
    return db.intolerantSink(
            Stream.concat(
                    Stream.of("table.name.format=${table}", "table.mapping=t=unused"),
                    Stream.of(settings))
                .toArray(String[]::new))
        .topic(topic("t"));
  }

  private static SinkRun truncated(SinkRun sink) {
    sink.add(key(1), write("t", "c", 10, 1, "old")).add(key(2), write("t", "c", 20, 2, "old"));
    return sink.add(null, truncate("t", 30));
  }
}
