package io.tenon.connect.jdbc.sink;

import static io.tenon.connect.localstack.fixture.SourceRow.time;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.jdbc.Engine;
import io.tenon.connect.jdbc.TestDatabase;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.fixture.SourceRow;
import io.tenon.connect.localstack.process.Await;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** When a migration's events leave a doubt, and what stops then. */
@ParameterizedClass
@MethodSource("io.tenon.connect.jdbc.Engine#servers")
class SinkSchemaDoubtsTest {
  private static final Schema NOW = time("MicroTimestamp").defaultValue(0L);
  private static final Schema ZERO = SchemaBuilder.int32().defaultValue(0);
  private static final long ALTERED = 1_709_287_200_123_456L;
  private static final String ASKS = "the source has added";

  @RegisterExtension final TestDatabase db;
  private final String table;

  SinkSchemaDoubtsTest(Engine engine) {
    db = new TestDatabase(engine);
    table = engine.isPostgres() ? "public.t" : "tests.t";
  }

  @Test
  void doubtfulRenameStopsItsPartitionAtTheRecordWhileOtherTablesGoOn() {
    SinkRun sink = replica().topic("other").topic("t");
    new SourceRow(1).with("tier", "gold").into(sink);
    new SourceRow(2).with("segment", "tin").into(sink);
    new SourceRow(3).with("tier", "lead").into(sink);
    new SourceRow(1).into(sink.topic("other"));
    Await.until("both first rows", () -> sink.put().committable() == 2);
    new SourceRow(4).with("segment", "tin").into(sink.topic("t"));
    new SourceRow(2).into(sink.topic("other"));
    Await.until("the other table", () -> sink.put().committable() == 3);

    assertThat(db.rows("SELECT * FROM t")).containsExactly("1|gold");
    assertThat(db.rows("SELECT id FROM other")).hasSize(2);
    assertThat(db.rows("SELECT next_offset FROM tenon_offsets WHERE topic = 't'"))
        .containsExactly("1");
    assertThat(sink.tableMetrics(table, "stopped-partitions")).containsExactly(1L);
    assertThat(sink.metric("buffered-bytes")).isZero();
    assertThat(sink.deadLetters()).isEmpty();
  }

  @Test
  void rowsOfTheSameBatchCountAsOldRows() {
    SinkRun sink = replica();
    new SourceRow(1).into(sink);
    row(2, NOW, ALTERED).into(sink);

    Await.until(
        "the question",
        () ->
            sink.put().committable() == 1
                && sink.tableMetrics(table, "stopped-partitions").equals(List.of(1L)));
    assertThat(db.rows("SELECT * FROM t")).containsExactly("1");
  }

  @Test
  void recordsAfterADoubtAreNotWrittenToATableWithForeignKeys() {
    db.execute(
        "CREATE TABLE tree (id int PRIMARY KEY, up int, FOREIGN KEY (up) REFERENCES tree (id))");
    SinkRun sink = replica().topic("other").topic("t");
    new SourceRow(1).with("tier", "gold").into(sink).flush();
    new SourceRow(2).with("segment", "tin").into(sink);
    sink.route("tree", null, "{'id':7}");
    new SourceRow(1).into(sink.topic("other"));

    Await.until("the other table", () -> sink.put().committable() == 2);
    assertThat(db.rows("SELECT * FROM tree")).isEmpty();
    assertThat(db.rows("SELECT next_offset FROM tenon_offsets WHERE topic = 't'"))
        .containsExactly("1");
  }

  @Test
  void timeThatTwoOldRowsShowIsGivenToAllOfThem() {
    SinkRun sink = oldRows();
    Runnable events =
        () -> {
          row(4, NOW, ALTERED + 7).into(sink);
          row(4, NOW, ALTERED + 7).replacing(row(4, NOW, ALTERED + 7), sink);
          row(1, NOW, ALTERED + 9).replacing(row(1, NOW, ALTERED), sink);
          row(2, NOW, ALTERED).outOf(sink);
        };
    events.run();
    Await.until(
        "the partition to be read again",
        Duration.ofSeconds(15),
        () -> sink.put().committable() >= 0 && sink.start() > 0);
    sink.seek(3);
    events.run();
    sink.flush();

    assertThat(db.rows("SELECT id FROM t WHERE c = '2024-03-01 10:00:00.123456'"))
        .containsExactly("3");
    assertThat(db.rows("SELECT id FROM t ORDER BY c")).containsExactly("3", "4", "1");
    assertThat(sink.tableMetrics(table, "stopped-partitions")).containsExactly(0L);
  }

  @Test
  void oldRowsWithDifferentTimesLeaveTheQuestionOpen() {
    SinkRun sink = oldRows();
    row(1, NOW, ALTERED).outOf(row(4, NOW, ALTERED).into(sink));

    assertThatThrownBy(row(2, NOW, ALTERED + 1).outOf(sink)::flush).hasMessageContaining(ASKS);
  }

  @Test
  void zeroIsADefaultUnlessAnOldRowHadAnotherValue() {
    SinkRun computed = row(1, ZERO, 17).replacing(row(1, ZERO, 17), oldRows());
    assertThatThrownBy(computed::flush).hasMessageContaining(ASKS);

    row(1, ZERO, 17).replacing(row(1, ZERO, 0), replica()).flush();
    assertThat(db.rows("SELECT c FROM t ORDER BY id")).containsExactly("17", "0", "0");
  }

  @Test
  void columnWithNoDefaultIsInDoubtIfAnOldRowHadAValue() {
    SourceRow generated = row(1, Schema.OPTIONAL_STRING_SCHEMA, "a");

    assertThatThrownBy(generated.replacing(generated, oldRows())::flush).hasMessageContaining(ASKS);
  }

  @Test
  void lastColumnThatWasSeenToBeDroppedIsNotTakenForALaterOne() {
    SinkRun sink = new SourceRow(1).with("fax", "1").into(replica());
    new SourceRow(2).into(sink).flush();
    new SourceRow(3).with("mail", "m").into(replica()).flush();

    assertThat(db.rows("SELECT * FROM t ORDER BY id"))
        .containsExactly("1|1|null", "2|null|null", "3|null|m");
  }

  @Test
  void commentOfFormatOneIsUnderstood() {
    String comment = "'Dropped in the source (Tenon Connect, format 1)'";
    db.execute(
        "CREATE TABLE t (id int PRIMARY KEY, fax text"
            + (table.startsWith("public")
                ? "); COMMENT ON COLUMN t.fax IS " + comment
                : " COMMENT " + comment + ")"));

    new SourceRow(1).with("mail", "m").into(replica()).flush();

    assertThat(db.rows("SELECT * FROM t")).containsExactly("1|null|m");
  }

  @Test
  void columnThatIsOnlyNewerThanARecordOrHasComeBackMayStillBeRenamed() {
    SinkRun sink = new SourceRow(1).with("fax", "1").into(replica()).flush();
    new SourceRow(2).into(sink.partition(1)).flush();
    SourceRow renamed = new SourceRow(3).with("mail", "m");
    assertThatThrownBy(renamed.into(replica())::flush).hasMessageContaining("t.fax=mail");

    new SourceRow(4).into(sink.partition(0));
    new SourceRow(5).with("fax", "5").into(sink).flush();
    assertThatThrownBy(renamed.into(replica())::flush).hasMessageContaining("t.fax=mail");
  }

  private SinkRun oldRows() {
    SinkRun sink = replica();
    List.of(1, 2, 3).forEach(id -> new SourceRow(id).into(sink));
    return sink.flush();
  }

  private SinkRun replica() {
    return db.sink("auto.create=true", "auto.evolve=true");
  }

  private static SourceRow row(int id, Schema type, Object value) {
    return new SourceRow(id).with("c", type, value);
  }
}
