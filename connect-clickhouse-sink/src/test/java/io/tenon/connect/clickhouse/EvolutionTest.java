package io.tenon.connect.clickhouse;

import static io.tenon.connect.localstack.fixture.SourceRow.numeric;
import static io.tenon.connect.localstack.fixture.SourceRow.time;
import static org.apache.kafka.connect.data.Schema.INT32_SCHEMA;
import static org.apache.kafka.connect.data.Schema.INT64_SCHEMA;
import static org.apache.kafka.connect.data.Schema.OPTIONAL_INT32_SCHEMA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.clickhouse.config.ClickHouseSinkOptions;
import io.tenon.connect.clickhouse.sink.ClickHouseStore;
import io.tenon.connect.core.table.Table;
import io.tenon.connect.core.table.TableName;
import io.tenon.connect.core.time.Clock;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.fixture.SourceRow;
import io.tenon.connect.localstack.process.Await;
import java.math.BigDecimal;
import java.util.List;
import java.util.stream.Stream;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A copy that follows its source's migrations. */
class EvolutionTest {
  @RegisterExtension final TestServer db = new TestServer();

  @Test
  void addedColumnsGiveOldRowsTheirDefaultsAndANullStaysNull() {
    SinkRun sink = new SourceRow(1).into(replica()).flush();
    BigDecimal fee = new BigDecimal("2.50");
    long due = 1_709_287_200_123_456L;
    byte[] raw = {0, -1};
    Schema channel = SchemaBuilder.string().optional().defaultValue("it's");

    new SourceRow(2)
        .with("channel", channel, "it's")
        .with("fee", numeric(5, 2).defaultValue(fee), fee)
        .with("due", time("MicroTimestamp").defaultValue(due), due)
        .with("day", SchemaBuilder.int32().name("io.debezium.time.Date").defaultValue(9), 9)
        .with("opens", time("MicroTime").defaultValue(60_000_000L), 60_000_000L)
        .with("ok", SchemaBuilder.bool().defaultValue(true), true)
        .with("raw", SchemaBuilder.bytes().defaultValue(raw), raw)
        .with("tags", SchemaBuilder.array(INT32_SCHEMA).defaultValue(List.of(1)), List.of(1))
        .into(sink)
        .flush();
    assertThat(
            db.rows("SELECT count() FROM t GROUP BY channel, fee, due, day, opens, ok, raw, tags"))
        .containsExactly("2");

    new SourceRow(3).with("channel", channel, null).into(sink).flush();
    assertThat(db.rows("SELECT channel FROM t WHERE id = 3")).containsExactly("null");
  }

  @Test
  void typesAreWidenedAndOldSchemasNeverNarrowThem() {
    SinkRun sink = narrow(1).into(replica()).flush();

    new SourceRow("id", INT64_SCHEMA, 5_000_000_000L)
        .with("n", INT64_SCHEMA, 5_000_000_000L)
        .with("price", numeric(9, 4), new BigDecimal("12.3456"))
        .with("ratio", Schema.FLOAT64_SCHEMA, 0.123456789012)
        .with("seen", time("MicroTimestamp"), 1_000_001L)
        .into(sink);
    narrow(2).into(sink.partition(1)).flush();

    assertThat(sink.deadLetters()).isEmpty();
    assertThat(db.live())
        .containsExactly(
            "1|7|1234567890.12|0.5|1970-01-01 00:00:01.000000",
            "2|7|1234567890.12|0.5|1970-01-01 00:00:01.000000",
            "5000000000|5000000000|12.3456|0.123456789012|1970-01-01 00:00:01.000001");
  }

  @Test
  void widenedColumnKeepsItsDefaultForOldRows() {
    SinkRun sink = new SourceRow(1).into(replica()).flush();
    new SourceRow(2).with("n", SchemaBuilder.int32().defaultValue(5), 6).into(sink).flush();

    new SourceRow(3).with("n", INT64_SCHEMA, 1L << 40).into(sink).flush();

    assertThat(db.live()).containsExactly("1|5", "2|6", "3|1099511627776");
  }

  @Test
  void tasksThatWidenAtOnceLoseNoDigit() {
    new SourceRow(0).with("n", numeric(3, 0), BigDecimal.ONE).into(replica()).flush();
    List<SinkRun> sinks = Stream.generate(() -> replica("linger.ms=0")).limit(4).toList();

    for (int scale = 1; scale <= sinks.size(); scale++) {
      new SourceRow(scale)
          .with("n", numeric(scale + 1, scale), BigDecimal.valueOf(1, scale))
          .into(sinks.get(scale - 1))
          .put();
    }

    sinks.forEach(sink -> assertThat(sink.flush().deadLetters()).isEmpty());
    assertThat(db.live()).containsExactly("0|1", "1|0.1", "2|0.01", "3|0.001", "4|0.0001");
    assertThat(db.rows("DESCRIBE t")).hasSize(4);
  }

  @Test
  void columnsBecomeNullableForANullAndWhenDropped() {
    SinkRun sink =
        new SourceRow(1)
            .with("a", INT32_SCHEMA, 1)
            .with("b", INT32_SCHEMA, 2)
            .into(replica())
            .flush();
    SourceRow later = new SourceRow(2).with("a", OPTIONAL_INT32_SCHEMA, null);
    assertThat(later.into(db.sink()).flush().deadLetters())
        .singleElement()
        .asString()
        .endsWith("MODIFY COLUMN `a` Nullable(Int32)");

    later.into(sink).flush();

    assertThat(db.live()).containsExactly("1|1|2", "2|null|null");
  }

  @Test
  void usersTableIsAlteredOnlyForAValueThatNeedsIt() {
    db.upsertTable("id Int32, n UInt8, own String", "ORDER BY id");
    List<String> before = db.rows("SHOW CREATE t");

    SinkRun sink =
        new SourceRow(1).with("n", Schema.OPTIONAL_INT64_SCHEMA, 5L).into(replica()).flush();

    assertThat(db.rows("SHOW CREATE t")).isEqualTo(before);
    assertThatThrownBy(new SourceRow("id", INT64_SCHEMA, 1L << 40).into(sink)::flush)
        .hasMessageContaining("cannot be widened in place");
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void renameStopsUntilItIsStatedAndThenTakesBothSchemas() {
    SinkRun sink = new SourceRow(1).with("tier", "gold").into(replica()).flush();
    SourceRow renamed = new SourceRow("no", INT32_SCHEMA, 2).with("segment", "silver");
    assertThatThrownBy(renamed.into(sink)::flush)
        .hasMessageContaining("column.renames=t.id=no,t.tier=segment");

    SinkRun told = renamed.into(replica("column.renames=t.id=no,t.tier=segment"));
    new SourceRow(3).with("tier", "tin").into(told.partition(1)).flush();

    assertThat(sink.deadLetters()).isEmpty();
    assertThat(db.rows("SELECT segment FROM t FINAL ORDER BY id"))
        .containsExactly("gold", "silver", "tin");
  }

  @Test
  void doubtStopsOneTableUntilItIsAltered() {
    SinkRun sink = new SourceRow(1).into(replica().topic("other").topic("t"));
    SourceRow later = new SourceRow(2).with("n", INT32_SCHEMA, 2);
    new SourceRow(1).into(sink.flush().topic("other"));
    later.into(sink.topic("t"));
    Await.until("the other table", () -> sink.put().committable() == 2);
    assertThat(db.live()).containsExactly("1");
    assertThat(db.rows("SELECT id FROM other")).containsExactly("1");

    String table = db.rows("SELECT currentDatabase()").get(0) + ".t";
    assertThat(sink.tableMetrics(table, "stopped-partitions")).containsExactly(1L);
    db.execute("ALTER TABLE t ADD COLUMN n Int32 DEFAULT 7");
    Await.until(
        "the partition to be let go",
        () ->
            sink.put().committable() >= 0
                && sink.tableMetrics(table, "stopped-partitions").contains(0L));
    later.into(sink.seek(1)).flush();
    assertThat(db.live()).containsExactly("1|7", "2|2");
  }

  @Test
  void assumedValueStopsTheTableOnceAnOldRowShowsAnother() {
    Schema zero = SchemaBuilder.int32().defaultValue(0);
    SourceRow added = new SourceRow(2).with("n", zero, 2);
    SourceRow old = new SourceRow(1).with("n", zero, 1);
    added.into(new SourceRow(1).into(replica())).flush();
    added.replacing(added, replica().seek(2)).flush();

    assertThatThrownBy(old.replacing(old, replica().seek(3))::flush)
        .hasMessageContaining("MODIFY COLUMN `n` REMOVE COMMENT");

    db.execute("ALTER TABLE t MODIFY COLUMN n REMOVE COMMENT");
    old.replacing(old, replica().seek(3)).flush();
    assertThat(db.live()).containsExactly("1|1", "2|2");
  }

  @Test
  void olderRowOfAnotherPartitionWaitsForTheDefaultOfANewTablesColumn() {
    SinkRun sink = replica().partition(1).at(20);
    new SourceRow(2).with("n", INT32_SCHEMA, 2).into(sink).flush();

    new SourceRow(1).into(sink.partition(0).at(10));
    assertThatThrownBy(new SourceRow(3).into(sink.partition(1))::flush)
        .hasMessageContaining("the row is older");

    db.execute("ALTER TABLE t MODIFY COLUMN n DEFAULT 7");
    new SourceRow(1).into(replica().at(10)).flush();
    assertThat(db.live()).containsExactly("1|7", "2|2");
  }

  @Test
  void rowFromBeforeAColumnShowsByItsNull() {
    db.execute("CREATE TABLE t (id Int32, a Nullable(Int32)) ENGINE = MergeTree ORDER BY id");
    db.execute("INSERT INTO t VALUES (1, 1)");
    db.execute("ALTER TABLE t ADD COLUMN b Nullable(Int32)");
    ClickHouseStore store =
        db.closeLater(
            new ClickHouseStore(ClickHouseSinkOptions.of(db.options("name=c")), Clock.SYSTEM));
    Table table = store.describe(TableName.parse("t"));

    assertThat(store.hasNull(table, 1)).isFalse();
    assertThat(store.hasNull(table, 2)).isTrue();
  }

  @Test
  void droppedColumnIsNotedUntilItComesBack() {
    SinkRun sink = new SourceRow(1).with("fax", "1").into(replica());
    new SourceRow(2).into(sink);
    new SourceRow(3).with("fax", "3").into(sink).flush();
    SourceRow later = new SourceRow(5).with("mail", "m");
    assertThatThrownBy(later.into(replica())::flush).hasMessageContaining("t.fax=mail");

    new SourceRow(4).into(new SourceRow(3).with("fax", "3").into(replica())).flush();
    later.into(replica()).flush();
    assertThat(db.rows("SELECT mail FROM t WHERE id = 5")).containsExactly("m");
  }

  private SinkRun replica(String... settings) {
    return db.sink(
        Stream.concat(Stream.of("auto.create=true", "auto.evolve=true"), Stream.of(settings))
            .toArray(String[]::new));
  }

  private static SourceRow narrow(int id) {
    return new SourceRow(id)
        .with("n", INT32_SCHEMA, 7)
        .with("price", numeric(12, 2), new BigDecimal("1234567890.12"))
        .with("ratio", Schema.FLOAT32_SCHEMA, 0.5f)
        .with("seen", time("Timestamp"), 1000L);
  }
}
