package io.tenon.connect.clickhouse;

import static io.tenon.connect.clickhouse.TestServer.UPSERT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.tenon.connect.localstack.fixture.Data;
import io.tenon.connect.localstack.fixture.SinkRun;
import io.tenon.connect.localstack.process.Await;
import java.io.IOException;
import java.io.InputStream;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.connect.data.Decimal;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.data.SchemaBuilder;
import org.apache.kafka.connect.data.Struct;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables that are made, widened and altered, and the inserts that reach them. */
class TablesTest {
  @RegisterExtension final TestServer db = new TestServer();

  @Test
  void tableIsCreatedAndWidenedWithinOneBatch() {
    db.sink("auto.create=true", "auto.evolve=true")
        .add(null, Data.struct("id:int32", "{'id':1}"))
        .add(null, Data.struct("id:int32 tag:string", "{'id':2,'tag':'x'}"))
        .add(null, Data.struct("id:int32", "{'id':3}"))
        .flush();

    assertThat(db.all()).containsExactly("1|null", "2|x", "3|null");
  }

  @Test
  void upsertWithNoKeyMakesNoTableAndAnAppendKeepsBothRows() {
    Struct ash = Data.struct("name:string", "{'name':'ash'}");
    Struct elm = Data.struct("name:string", "{'name':'elm'}");
    assertThatThrownBy(
            db.intolerantSink("auto.create=true", UPSERT).add(null, ash).add(null, elm)::flush)
        .hasMessageContaining("upserts need a key");
    assertThat(db.rows("SHOW TABLES")).isEmpty();

    db.sink("auto.create=true", TestServer.EXACTLY_ONCE).add(null, ash).add(null, elm).flush();

    assertThat(db.all()).containsExactly("ash", "elm");
  }

  @Test
  void createdTableIsOfFormatThreeAndOlderOnesStillTakeRows() throws IOException {
    Schema point = SchemaBuilder.struct().optional().field("x", Schema.INT32_SCHEMA).build();
    Schema schema =
        SchemaBuilder.struct()
            .field("small", SchemaBuilder.int8().defaultValue((byte) 3).build())
            .field("ok", Schema.OPTIONAL_BOOLEAN_SCHEMA)
            .field("ratio", Schema.FLOAT32_SCHEMA)
            .field("raw", Schema.BYTES_SCHEMA)
            .field("price", Decimal.builder(2).parameter("connect.decimal.precision", "10").build())
            .field("day", org.apache.kafka.connect.data.Date.builder().optional().build())
            .field("at", SchemaBuilder.int64().name("io.debezium.time.MicroTimestamp").build())
            .field("tags", SchemaBuilder.array(Schema.OPTIONAL_STRING_SCHEMA).optional().build())
            .field("counts", SchemaBuilder.map(Schema.INT32_SCHEMA, Schema.INT64_SCHEMA).build())
            .field("where", point)
            .field("shape", LogicalTypesTest.geometry("POINT EMPTY").schema())
            .build();
    Struct value =
        new Struct(schema)
            .put("small", (byte) 1)
            .put("ratio", 0.5f)
            .put("raw", new byte[] {65})
            .put("price", new BigDecimal("1.25"))
            .put("at", 1L)
            .put("counts", Map.of(1, 2L))
            .put("where", new Struct(point).put("x", 3))
            .put("shape", LogicalTypesTest.geometry("POINT(3 4)"));
    for (int format = 1; format <= 3; format++) {
      try (InputStream fixture =
          getClass().getResourceAsStream("created-table-format-" + format + ".sql")) {
        db.execute(new String(fixture.readAllBytes(), UTF_8));
      }
    }

    db.intolerantSink("auto.create=true", "auto.evolve=true", UPSERT)
        .add("{'id':7}", value)
        .route("stored", "{'id':7}", value)
        .route("format_2", "{'id':7}", value)
        .flush();

    assertThat(db.live())
        .containsExactly(
            "7|1|null|0.5|A|1.25|null|1970-01-01"
                + " 00:00:00.000001|[]|{1:2}|{\"x\":3}|SRID=4326;POINT(3 4)");
    assertThat(db.rows("SELECT * EXCEPT (_version, _deleted) FROM stored")).isEqualTo(db.live());
    assertThat(db.rows("SELECT * EXCEPT (_version, _deleted) FROM format_2")).isEqualTo(db.live());
    assertThat(
            db.rows(
                "SELECT DISTINCT substring(create_table_query, position(create_table_query, '('))"
                    + " FROM system.tables WHERE database = currentDatabase() AND name IN ('t',"
                    + " 'format_3')"))
        .hasSize(1);
  }

  @Test
  void schemalessRecordsMakeColumnsThatLoseNothing() {
    db.intolerantSink(
            "auto.create=true", "auto.evolve=true", "auto.evolve.struct.to.json=true", UPSERT)
        .add("{'id':1}", "{'n':10,'later':null}")
        .add("{'id':2}", "{'n':10.5,'later':{'a':1},'list':[1],'it`s \\\\?':'x'}")
        .flush();

    assertThat(db.rows("SELECT id, n, later, list, `it\\`s \\\\?` FROM t FINAL ORDER BY id"))
        .containsExactly("1|10|{}|null|null", "2|10.5|{\"a\":1}|[1]|x");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ALTER TABLE t MODIFY COLUMN n Float32                          | 2,20
          ALTER TABLE t ADD COLUMN extra Int32 AFTER id                  | 2,5,20
          ALTER TABLE t DROP COLUMN n                                    | 2
          ALTER TABLE t RENAME COLUMN n TO extra                         | 2,5
          ALTER TABLE t MODIFY COLUMN n Int32 MATERIALIZED 0             | 2
          CREATE OR REPLACE TABLE t (n String, id Int8) ENGINE = MergeTree ORDER BY id SETTINGS non_replicated_deduplication_window = 9 | 20,2
          """)
  void alteredTableIsDescribedAgain(String change, String row) {
    for (String guarantee : List.of("at_least_once", "exactly_once")) {
      db.execute("DROP TABLE IF EXISTS t");
      db.appendTable("id Int32, n Int32");
      SinkRun sink =
          db.intolerantSink("unknown.fields=ignore", "delivery.guarantee=" + guarantee)
              .add(null, "{'id':1,'n':1}")
              .flush();

      db.execute(change);
      sink.add(null, "{'id':2,'n':20,'extra':5}").flush();

      assertThat(db.rows("SELECT * FROM t WHERE id = 2"))
          .as(guarantee)
          .containsExactly(row.replace(',', '|'));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"at_least_once", "exactly_once"})
  void tableAlteredWhileAnInsertIsOnItsWayIsNotWrittenWrongly(String guarantee) {
    db.appendTable("n Int32");
    Gateway gateway = db.gateway();
    Gateway.Fault held = gateway.on(Gateway.ROWS, Gateway.Kind.HOLD);
    SinkRun sink =
        db.sink(gateway.option(), "linger.ms=0", "delivery.guarantee=" + guarantee)
            .add(null, "{'n':300}")
            .add(null, "{'n':20}")
            .put();
    held.await();

    db.execute("ALTER TABLE t MODIFY COLUMN n UInt8");
    held.release();
    sink.flush();

    assertThat(db.all()).containsExactly("20");
    assertThat(sink.deadLetters()).singleElement().asString().contains("outside 0 to 255");
  }

  @Test
  void recordForAColumnThatWasJustAddedIsNotRejected() {
    db.appendTable("id Int32");
    SinkRun sink = db.intolerantSink().add(null, "{'id':1}").flush();

    db.execute("ALTER TABLE t ADD COLUMN tag String");
    sink.add(null, "{'id':2,'tag':'x'}").flush();

    assertThat(db.all()).containsExactly("1|", "2|x");
  }

  @Test
  void trickleSharesOneCompressedInsertWithAColumnList() {
    db.appendTable("id Int32, note String");
    Gateway gateway = db.gateway();
    SinkRun sink = db.sink(gateway.option(), "linger.ms=1500");

    for (int id = 0; id < 10; id++) {
      sink.add(null, "{'id':" + id + ",'note':'" + "x".repeat(5000) + "'}").put();
      Await.pause(Duration.ofMillis(20));
    }
    Await.until("the linger to end", () -> db.rows("SELECT id FROM t").size() == 10);

    assertThat(gateway.requests(Gateway.ROWS))
        .singleElement()
        .asString()
        .contains("(`id`, `note`)", "decompress=1")
        .hasSizeLessThan(5000);
  }

  @Test
  void backlogMaySpanManyPartitions() {
    db.execute("CREATE TABLE T (ID Int32) ENGINE = MergeTree PARTITION BY ID ORDER BY ID");
    SinkRun sink = db.intolerantSink();
    IntStream.range(0, 120).forEach(id -> sink.add(null, "{'id':" + id + "}"));

    sink.flush();

    assertThat(db.rows("SELECT count() FROM T")).containsExactly("120");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          (`user.id` Int32) ENGINE = Memory                                          | takes no column "user"
          AS behind ENGINE = Buffer(currentDatabase(), behind, 1, 9, 9, 9, 9, 99, 99) | is a Buffer
          """)
  void columnThatCannotBeAddedFailsTheTask(String definition, String cause) {
    db.execute("CREATE TABLE behind (id Int32) ENGINE = Memory", "CREATE TABLE t " + definition);

    assertThatThrownBy(
            db.sink("auto.evolve=true").add(null, "{'':1}").add(null, "{'user':{'id':5}}")::flush)
        .hasMessageContaining(cause);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "field.exclude.list=email, t:Phone",
        "fields.blacklist=email,phone",
        "field.include.list=t:name,city"
      })
  void fieldThatIsLeftOutGetsNoColumnInANewOrAWidenedTable(String filter) {
    String[] settings = {UPSERT, "auto.create=true", "auto.evolve=true", "linger.ms=0", filter};
    assertThat(db.problems(settings)).isEmpty();
    db.intolerantSink(settings)
        .add("{'id':1}", "{'id':1,'name':'Ann','email':'a@x'}")
        .add("{'id':2}", "{'id':2,'name':'Bo','city':'Oslo','phone':'5'}")
        .flush();
    assertThat(db.live()).hasSize(2).last().isEqualTo("2|Bo|Oslo");
  }
}
